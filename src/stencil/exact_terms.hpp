#pragma once

// How doubles become the integer words of an ExactSum, on the host and on a device alike.
// `add(word, amount)` is called with amounts below 2^34 in size.

#include <cstdint>
#include <cstring>

#include <halocart/base/box.hpp>
#include <halocart/detail/base/build.hpp>

namespace halocart::detail::exact {

// The words: digits from the least up, then counts of what is no number.
inline constexpr int digits = 68;
inline constexpr int nans = digits;
inline constexpr int positive_infinities = digits + 1;
inline constexpr int negative_infinities = digits + 2;
inline constexpr int words = digits + 3;

inline constexpr int digit_bits = 32;
inline constexpr std::int64_t digit_mask = 0xffffffff;
inline constexpr int fraction_bits = 52;
inline constexpr int special_exponent = 2047;
inline constexpr std::int64_t magnitude_mask = INT64_MAX;

/// `extract` takes this many bits of every term at a time, from at most this many terms, so that
/// their sum fits 63 bits.
inline constexpr int slice_bits = 51;
inline constexpr Index batch = 1024;

HALOCART_EVERYWHERE inline std::int64_t bits_of(double number) {
  std::int64_t bits = 0;
  memcpy(&bits, &number, sizeof(bits));
  return bits;
}

/// 1.5 times the power of two with this biased exponent.
HALOCART_EVERYWHERE inline double rounder(int exponent) {
  const std::int64_t bits =
      (std::int64_t{exponent} << fraction_bits) | (std::int64_t{1} << (fraction_bits - 1));
  double number = 0;
  memcpy(&number, &bits, sizeof(bits));
  return number;
}

/// Adds `multiple * 2^(bit - 1074)`.
template <class Add>
HALOCART_EVERYWHERE void add_scaled(std::int64_t multiple, int bit, const Add& add) {
  const int digit = bit / digit_bits;
  const int shift = bit % digit_bits;
  const std::int64_t low = (multiple & digit_mask) << shift;
  const std::int64_t high = (multiple >> digit_bits) * (std::int64_t{1} << shift);
  add(digit, low & digit_mask);
  add(digit + 1, (low >> digit_bits) + (high & digit_mask));
  add(digit + 2, high >> digit_bits);
}

template <class Add>
HALOCART_EVERYWHERE void add_term(double term, const Add& add) {
  const std::int64_t bits = bits_of(term);
  const auto exponent = static_cast<int>((bits & magnitude_mask) >> fraction_bits);
  std::int64_t significand = bits & ((std::int64_t{1} << fraction_bits) - 1);
  if (exponent == special_exponent)
    return add(significand != 0 ? nans : bits < 0 ? negative_infinities : positive_infinities, 1);
  if (exponent > 0) significand |= std::int64_t{1} << fraction_bits;
  add_scaled(bits < 0 ? -significand : significand, exponent > 0 ? exponent - 1 : 0, add);
}

/// Adding a constant that is larger than every term rounds the term to a multiple of the constant's
/// last bit. That multiple shows in the sum's bit pattern, where it can be added as an integer, and
/// the rounding error is itself a double. Both loops vectorise. Returns whether errors are left in
/// the terms, which are `step` apart.
template <class Add>
[[gnu::always_inline]] HALOCART_EVERYWHERE inline bool extract(double* terms, Index count,
                                                               Index step, const Add& add) {
#if defined(__clang__) && !defined(__CUDACC__)
  // No macro tells build.hpp of clang's -fassociative-math, which would cancel the rounding errors.
#pragma clang fp reassociate(off)
#endif
  std::int64_t largest = 0;
  for (Index n = 0; n < count; ++n) {
    const std::int64_t size = bits_of(terms[n * step]) & magnitude_mask;
    largest = size > largest ? size : largest;
  }
  if (largest == 0) return false;
  const int high_exponent = static_cast<int>(largest >> fraction_bits) + 2;
  const int low_exponent = high_exponent - slice_bits;
  if (low_exponent < 1 || high_exponent + 1 >= special_exponent) {
#ifdef __CUDA_ARCH__
#pragma unroll  // or the terms could not stay in registers
#endif
    for (Index n = 0; n < count; ++n) add_term(terms[n * step], add);
    return false;
  }

  const double high = rounder(high_exponent);
  const double low = rounder(low_exponent);
  std::int64_t high_sum = 0;
  std::int64_t low_sum = 0;
  std::int64_t left = 0;
  for (Index n = 0; n < count; ++n) {
    double& term = terms[n * step];
    const double with_high = high + term;
    const double rest = term - (with_high - high);
    const double with_low = low + rest;
    term = rest - (with_low - low);
    high_sum += bits_of(with_high) - bits_of(high);
    low_sum += bits_of(with_low) - bits_of(low);
    left |= bits_of(term);
  }
  add_scaled(high_sum, high_exponent - 1, add);
  add_scaled(low_sum, low_exponent - 1, add);
  return (left & magnitude_mask) != 0;
}

}  // namespace halocart::detail::exact
