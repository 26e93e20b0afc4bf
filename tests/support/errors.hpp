#pragma once

#include <string>

#include <gmock/gmock.h>

#include <halocart/base/error.hpp>

template <class Work>
std::string error_of(const Work& work) {
  try {
    work();
  } catch (const halocart::Error& error) {
    return error.what();
  }
  return "(no error)";
}

/// Expects the statement to throw an Error whose message has `words` in it.
#define EXPECT_ERROR(words, ...) \
  EXPECT_THAT(error_of([&] { (void)(__VA_ARGS__); }), testing::HasSubstr(words))
