#pragma once

// Comparisons bit for bit. With ==, 0 would equal -0, and no NaN would equal itself.

#include <algorithm>
#include <cstddef>
#include <span>

#include <gtest/gtest.h>

/// For numbers, complex ones too.
template <class T>
bool same_bits(const T& a, const T& b) {
  return std::ranges::equal(std::as_bytes(std::span(&a, 1)), std::as_bytes(std::span(&b, 1)));
}

/// For two arrays of numbers, in EXPECT_TRUE. A failure names the first difference.
template <class First, class Second>
testing::AssertionResult all_same_bits(const First& a, const Second& b) {
  if (a.size() != b.size())
    return testing::AssertionFailure() << "the sizes are " << a.size() << " and " << b.size();
  for (std::size_t n = 0; n < a.size(); ++n) {
    if (!same_bits(a[n], b[n]))
      return testing::AssertionFailure() << "number " << n << " is " << a[n] << " and " << b[n];
  }
  return testing::AssertionSuccess();
}
