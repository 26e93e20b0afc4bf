#pragma once

// What the functions of hc::math are made of. They use only operations whose results IEEE 754
// fixes, with no branch, table or conversion to an integer. So they vectorise, and give the same
// bits everywhere. All compute in double; `T` says how many terms of a series are needed.

#include <cmath>
#include <cstdint>
#include <limits>

#include <halocart/detail/base/build.hpp>

namespace halocart::detail::series {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Adding this rounds a number to a whole one, which then stands in the lowest bits of the sum.
inline constexpr double rounder = 0x1.8p52;

HALOCART_INLINE_EVERYWHERE std::uint64_t bits_of(double x) {
  return __builtin_bit_cast(std::uint64_t, x);
}
HALOCART_INLINE_EVERYWHERE double from_bits(std::uint64_t bits) {
  return __builtin_bit_cast(double, bits);
}

/// The first so many bits of `x`. A product of such numbers is exact if their bits add up to 53.
HALOCART_INLINE_EVERYWHERE double leading(double x, unsigned bits) {
  return from_bits(bits_of(x) >> (53 - bits) << (53 - bits));
}

/// A number to twice the precision: the sum of two.
struct Pair {
  double high, low;
};

/// `a + b` without error, where `a` is 0 or at least as large as `b`.
HALOCART_INLINE_EVERYWHERE Pair exact_sum(double a, double b) {
  const double sum = a + b;
  return {sum, b - (sum - a)};
}

template <int N>
inline constexpr double factorial = N * factorial<N - 1>;
template <>
inline constexpr double factorial<0> = 1;

enum class Over : std::uint8_t { numbers, factorials };

/// The sum of 1 / n or 1 / n! times 1, x, x^2 and so on, for n from `First` to `Last` by `Step`.
template <Over Kind, int First, int Last, int Step>
HALOCART_INLINE_EVERYWHERE double sum(double x) {
  if constexpr (First > Last) {
    return 0;
  } else {
    constexpr double first = 1 / (Kind == Over::numbers ? First : factorial<First>);
    if constexpr (First + Step > Last) {
      return first;
    } else {
      // Two terms at a time halve the chain of operations that wait for each other.
      constexpr int next = First + Step;
      const double two = first + x * sum<Kind, next, next, Step>(x);
      if constexpr (next + Step > Last) return two;
      return two + x * x * sum<Kind, next + Step, Last, Step>(x);
    }
  }
}

template <class T, int ForFloat, int ForDouble>
inline constexpr int last_term = sizeof(T) == sizeof(float) ? ForFloat : ForDouble;

}  // namespace halocart::detail::series
