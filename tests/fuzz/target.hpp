#pragma once

#include <string_view>

#include <halocart/base/error.hpp>

/// Each target defines it. Any exception that leaves it is a finding.
void fuzz(std::string_view input);

template <class Work>
void refusal_is_fine(const Work& work) {
  try {
    work();
  } catch (const halocart::Error&) {  // NOLINT(bugprone-empty-catch)
  }
}
