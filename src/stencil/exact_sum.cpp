#include "stencil/exact_sum.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace halocart::detail {

using exact::digit_bits;
using exact::digit_mask;

struct ExactSum::AddWord {
  std::int64_t* words;
  std::int64_t* additions;

  HALOCART_EVERYWHERE void operator()(int word, std::int64_t amount) const {
    words[word] += amount;
    ++*additions;
  }
};

void ExactSum::add(double term) {
  exact::add_term(term, AddWord{words_.data(), &additions_});
  if (additions_ >= 1 << 28) carry();
}

/// One round of `exact::extract` in one pass that stores nothing. It adds nothing, and returns
/// false, where a term is too large for the guessed rounder, or has bits below the two slices.
HALOCART_FOR_EACH_CPU bool ExactSum::add_like_last(std::span<const double> terms) {
  const auto exponent = static_cast<int>(last_exponent_);
  const double high = exact::rounder(exponent);
  const double low = exact::rounder(exponent - exact::slice_bits);
  const auto bits = [](double number) { return std::bit_cast<std::uint64_t>(number); };
  std::uint64_t high_sum = -terms.size() * bits(high);
  std::uint64_t low_sum = -terms.size() * bits(low);
  std::uint64_t moved = 0;
  std::uint64_t left = 0;
  for (const double term : terms) {
    const double with_high = high + term;
    const double rest = term - (with_high - high);
    const double with_low = low + rest;
    high_sum += bits(with_high);
    low_sum += bits(with_low);
    moved |= bits(with_high) ^ bits(high);
    left |= bits(with_low - low) ^ bits(rest);
  }
  if (moved >> exact::fraction_bits != 0 || left << 1U != 0) return false;
  const AddWord add_word{words_.data(), &additions_};
  exact::add_scaled(static_cast<std::int64_t>(high_sum), exponent - 1, add_word);
  exact::add_scaled(static_cast<std::int64_t>(low_sum), exponent - exact::slice_bits - 1, add_word);
  return true;
}

void ExactSum::add_any(std::span<const double> terms) {
  std::array<double, exact::batch> rest;
  std::int64_t largest = 0;
  for (std::size_t n = 0; n < terms.size(); ++n) {
    rest[n] = terms[n];
    largest = std::max(largest, exact::bits_of(terms[n]) & exact::magnitude_mask);
  }
  // With room for the next terms to be somewhat larger.
  last_exponent_ = (largest >> exact::fraction_bits) + 6;
  if (last_exponent_ <= exact::slice_bits || last_exponent_ + 1 >= exact::special_exponent)
    last_exponent_ = 0;
  while (exact::extract(rest.data(), std::ssize(terms), 1, AddWord{words_.data(), &additions_}))
    last_exponent_ = 0;
}

void ExactSum::add_all(std::span<const double> terms) {
  for (std::size_t first = 0; first < terms.size(); first += exact::batch) {
    const std::span some =
        terms.subspan(first, std::min<std::size_t>(exact::batch, terms.size() - first));
    if (last_exponent_ == 0 || !add_like_last(some)) add_any(some);
    if (additions_ >= 1 << 28) carry();
  }
}

void ExactSum::add_words(const Words& others) {
  carry();
  for (std::size_t n = 0; n < words_.size(); ++n) words_[n] += others[n];
  carry();
}

void ExactSum::carry() {
  for (std::size_t digit = 0; digit + 1 < exact::digits; ++digit) {
    words_[digit + 1] += words_[digit] >> digit_bits;
    words_[digit] &= digit_mask;
  }
  additions_ = 0;
  last_exponent_ = 0;
}

double ExactSum::rounded() const {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (words_[exact::nans] > 0 ||
      (words_[exact::positive_infinities] > 0 && words_[exact::negative_infinities] > 0)) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  if (words_[exact::positive_infinities] > 0) return infinity;
  if (words_[exact::negative_infinities] > 0) return -infinity;

  ExactSum magnitude = *this;
  magnitude.carry();
  const std::span digits(magnitude.words_.data(), exact::digits);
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
