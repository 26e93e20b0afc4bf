#pragma once

// Generators for RapidCheck. The tests' environment fixes its seed.

#include <gtest/gtest.h>
#include <rapidcheck.h>

/// From `lowest` to `highest`, both included.
template <class T = int>
T any_of(T lowest, T highest) {
  return *rc::gen::resize(100, rc::gen::inRange<T>(lowest, highest + 1));
}

inline bool any_bool() { return any_of(0, 1) == 1; }
