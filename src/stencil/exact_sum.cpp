#include "stencil/exact_sum.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace halocart::detail {
namespace {

constexpr int digit_bits = 32;
constexpr std::int64_t digit_mask = 0xffffffff;
constexpr int fraction_bits = 52;
constexpr int special_exponent = 2047;
constexpr std::int64_t magnitude_mask = std::numeric_limits<std::int64_t>::max();

/// `extract` takes this many bits of every term at a time, from at most this many terms, so that
/// their sum fits 63 bits.
constexpr int slice_bits = 51;
constexpr std::size_t batch = 1024;

std::int64_t bits_of(double number) { return std::bit_cast<std::int64_t>(number); }

/// 1.5 times the power of two with this biased exponent.
double rounder(int exponent) {
  return std::bit_cast<double>((std::int64_t{exponent} << fraction_bits) |
                               (std::int64_t{1} << (fraction_bits - 1)));
}

}  // namespace

void ExactSum::add_scaled(std::int64_t multiple, int bit) {
  const int digit = bit / digit_bits;
  const int shift = bit % digit_bits;
  const std::int64_t low = (multiple & digit_mask) << shift;
  const std::int64_t high = (multiple >> digit_bits) * (std::int64_t{1} << shift);
  digits_[digit] += low & digit_mask;
  digits_[digit + 1] += (low >> digit_bits) + (high & digit_mask);
  digits_[digit + 2] += high >> digit_bits;
  if (++additions_ == 1 << 29) carry();
}

void ExactSum::add(double term) {
  const std::int64_t bits = bits_of(term);
  const auto exponent = static_cast<int>((bits & magnitude_mask) >> fraction_bits);
  std::int64_t significand = bits & ((std::int64_t{1} << fraction_bits) - 1);
  if (exponent == special_exponent) {
    if (significand != 0) {
      ++nans_;
    } else {
      ++(bits < 0 ? negative_infinities_ : positive_infinities_);
    }
    return;
  }
  if (exponent > 0) significand |= std::int64_t{1} << fraction_bits;
  add_scaled(bits < 0 ? -significand : significand, std::max(exponent, 1) - 1);
}

// Adding a constant that is larger than every term rounds the term to a multiple of the constant's
// last bit. That multiple shows in the sum's bit pattern, where it can be added as an integer, and
// the rounding error is itself a double. Both loops vectorise. Returns whether errors are left in
// `terms`.
bool ExactSum::extract(std::span<double> terms) {
  std::int64_t largest = 0;
  for (const double term : terms) largest = std::max(largest, bits_of(term) & magnitude_mask);
  if (largest == 0) return false;
  const int high_exponent = static_cast<int>(largest >> fraction_bits) + 2;
  const int low_exponent = high_exponent - slice_bits;
  if (low_exponent < 1 || high_exponent + 1 >= special_exponent) {
    for (const double term : terms) add(term);
    return false;
  }

  const double high = rounder(high_exponent);
  const double low = rounder(low_exponent);
  std::int64_t high_sum = 0;
  std::int64_t low_sum = 0;
  std::int64_t left = 0;
  for (double& term : terms) {
    const double with_high = high + term;
    const double rest = term - (with_high - high);
    const double with_low = low + rest;
    term = rest - (with_low - low);
    high_sum += bits_of(with_high) - bits_of(high);
    low_sum += bits_of(with_low) - bits_of(low);
    left |= bits_of(term);
  }
  add_scaled(high_sum, high_exponent - 1);
  add_scaled(low_sum, low_exponent - 1);
  return (left & magnitude_mask) != 0;
}

void ExactSum::add_all(std::span<double> terms) {
  for (std::size_t first = 0; first < terms.size(); first += batch) {
    const std::span<double> some = terms.subspan(first, std::min(batch, terms.size() - first));
    while (extract(some)) {
    }
  }
}

void ExactSum::carry() {
  for (std::size_t digit = 0; digit + 1 < digits_.size(); ++digit) {
    digits_[digit + 1] += digits_[digit] >> digit_bits;
    digits_[digit] &= digit_mask;
  }
  additions_ = 0;
}

double ExactSum::rounded() const {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (nans_ > 0 || (positive_infinities_ > 0 && negative_infinities_ > 0)) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  if (positive_infinities_ > 0) return infinity;
  if (negative_infinities_ > 0) return -infinity;

  ExactSum magnitude = *this;
  magnitude.carry();
  auto& digits = magnitude.digits_;
  const bool negative = digits.back() < 0;
  if (negative) {
    for (std::int64_t& digit : digits) digit = -digit;
    magnitude.carry();
  }
  int top = static_cast<int>(digits.size()) - 1;
  while (top > 0 && digits[top] == 0) --top;

  // The leading 62 bits, the last of which also says whether any lower one is set, round as the
  // whole does. A result small enough to be subnormal has fewer bits, and is exact.
  const int length =
      top * digit_bits + static_cast<int>(std::bit_width(static_cast<std::uint64_t>(digits[top])));
  const int dropped = std::max(length - 62, 0);
  std::int64_t leading = 0;
  for (int digit = 0; digit <= top; ++digit) {
    const int shift = digit * digit_bits - dropped;
    const int lost = std::clamp(-shift, 0, digit_bits);
    leading |= (digits[digit] >> lost) << std::max(shift, 0);
    if ((digits[digit] & ((std::int64_t{1} << lost) - 1)) != 0) leading |= 1;
  }
  const double result = std::ldexp(static_cast<double>(leading), dropped - 1074);
  return negative ? -result : result;
}

}  // namespace halocart::detail
