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

void ExactSum::add_all(std::span<double> terms) {
  for (Index first = 0; first < std::ssize(terms); first += exact::batch) {
    const Index count = std::min(exact::batch, std::ssize(terms) - first);
    while (exact::extract(&terms[first], count, 1, AddWord{words_.data(), &additions_})) {
    }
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
