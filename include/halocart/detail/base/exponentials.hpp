#pragma once

// Exponentials, logarithms and powers, for hc::math.

#include <numbers>

#include <halocart/detail/base/series.hpp>

namespace halocart::detail::series {

/// log(2) in two parts. The first has 32 bits, so its product with any exponent is exact.
inline constexpr double ln2_high = 0x1.62e42feep-1;
inline constexpr double ln2_low = 0x1.a39ef35793c76p-33;
inline constexpr double log2_e = std::numbers::log2e;

/// Beyond this, exp gives 0 or infinity.
inline constexpr double widest_exponent = 746;

/// For a whole `k` from -1022 to 1023.
HALOCART_INLINE_EVERYWHERE double two_to_the(double k) {
  return from_bits(bits_of(k + (rounder + 1023)) << 52U);
}

/// The number 2^exponent (1 + excess), with an excess from -0.3 to 0.42.
struct Scaled {
  double exponent, excess;
};

template <class T>
HALOCART_INLINE_EVERYWHERE Scaled scaled_exp(Pair x) {
  const bool beyond = std::fabs(x.high) > widest_exponent;
  const double high = beyond ? std::copysign(widest_exponent, x.high) : x.high;
  const double k = (high * log2_e + rounder) - rounder;
  const double exact = high - k * ln2_high;
  const double rest = (beyond ? 0 : x.low) - k * ln2_low;
  const double r = exact + rest;
  return {k, exact + (rest + r * r * sum<Over::factorials, 2, last_term<T, 8, 13>, 1>(r))};
}

/// In two factors, since one could not reach the subnormal numbers or the largest.
HALOCART_INLINE_EVERYWHERE double value_of(Scaled x) {
  const double half = (0.5 * x.exponent + rounder) - rounder;
  // A product that underflows is slow on some CPUs, and exp(-large) is common.
  const double first = x.exponent < -1075 ? 0 : two_to_the(half);
  return (1 + x.excess) * first * two_to_the(x.exponent - half);
}

/// For a number that is neither subnormal nor near the largest.
HALOCART_INLINE_EVERYWHERE double value_less_one(Scaled x) {
  const double power = two_to_the(x.exponent);
  return power * x.excess + (power - 1);
}

template <class T>
HALOCART_INLINE_EVERYWHERE double exp(double x) {
  return value_of(scaled_exp<T>({x, 0}));
}

template <class T>
HALOCART_INLINE_EVERYWHERE double half_exp(double x) {
  const Scaled whole = scaled_exp<T>({x, 0});
  return value_of({whole.exponent - 1, whole.excess});
}

template <class T>
HALOCART_INLINE_EVERYWHERE double expm1(double x) {
  const Scaled e = scaled_exp<T>({x, 0});
  return std::copysign(std::fabs(x) > 40 ? value_of(e) - 1 : value_less_one(e), x);
}

/// Takes a positive, finite number apart.
HALOCART_INLINE_EVERYWHERE Scaled scaled(double x) {
  constexpr std::uint64_t fraction = (std::uint64_t{1} << 52U) - 1;
  const std::uint64_t lowest = bits_of(0x1.6a09e667f3bcdp-1);  // the root of a half
  const bool subnormal = x < 0x1p-1022;
  const std::uint64_t shifted = bits_of(x * (subnormal ? 0x1p54 : 1)) + (bits_of(1) - lowest);
  const double biased = from_bits(bits_of(rounder) | shifted >> 52U) - rounder;
  return {biased - (subnormal ? 1023 + 54 : 1023), from_bits((shifted & fraction) + lowest) - 1};
}

/// log(x) + `small`. With s = f / (2 + f), log(1 + f) is 2 (s + s^3 / 3 + ...), and 2 s is f - s f.
template <class T>
HALOCART_INLINE_EVERYWHERE double log(double x, double small = 0) {
  const auto [k, f] = scaled(x);
  const double s = f / (2 + f);
  const double z = s * s;
  const double rest = s * (f - 2 * z * sum<Over::numbers, 3, last_term<T, 11, 21>, 2>(z));
  const double usual = (k * ln2_high + f) + ((k * ln2_low + small) - rest);
  const double unusual = x == 0 ? -infinity : (x > 0 ? x : not_a_number);
  return x > 0 && x < infinity ? usual : unusual;
}

template <class T>
HALOCART_INLINE_EVERYWHERE double log1p(double x) {
  const double rounded = 1 + x;
  return std::copysign(log<T>(rounded, (x - (rounded - 1)) / rounded), x);
}

/// To about 64 bits, since a power multiplies the error by up to 709. The first two terms of the
/// series are exact for a short `s`, and `step` leads from there to the true one.
HALOCART_INLINE_EVERYWHERE Pair precise_log(double x) {
  const auto [k, f] = scaled(x);
  const double inverse = 1 / (2 + f);
  const double s = leading(f * inverse, 17);
  const double f_high = leading(f, 26);
  const double step = (((f - 2 * s) - s * f_high) - s * (f - f_high)) * inverse;
  const double z = s * s;
  const double cube = z * s;
  const double third = leading(cube * (1.0 / 3), 26);
  const double rest = (cube - 3 * third) * (1.0 / 3) + cube * z * sum<Over::numbers, 5, 23, 2>(z);
  const double shift = step / (1 - s * (s + step));
  const Pair one = exact_sum(k * ln2_high, 2 * s);
  const Pair two = exact_sum(one.high, 2 * third);
  const double cubed_shift = shift * shift * shift * (1.0 / 3);
  return exact_sum(two.high, (one.low + two.low) + k * ln2_low + 2 * (rest + cubed_shift + shift));
}

/// For a positive, finite `x`.
template <class T>
HALOCART_INLINE_EVERYWHERE double positive_power(double x, double y) {
  const double finite = std::fabs(y) > 0x1p70 ? std::copysign(0x1p70, y) : y;
  if constexpr (sizeof(T) == sizeof(float)) return exp<T>(finite * log<double>(x));
  const Pair logarithm = precise_log(x);
  const double high = leading(logarithm.high, 26);
  const double y_high = leading(finite, 26);
  const double low = (finite - y_high) * high + finite * ((logarithm.high - high) + logarithm.low);
  return value_of(scaled_exp<T>({y_high * high, low}));
}

/// With the special cases of C's pow.
template <class T>
HALOCART_INLINE_EVERYWHERE double pow(double x, double y) {
  const double base = std::fabs(x);
  const double limit = (base > 1 ? y : -y) > 0 ? infinity : 0;
  const double size = base == 0 || base == infinity ? limit : positive_power<T>(base, y);
  const double half = 0.5 * y;
  // It is 0 for an even y, and 0.5 for an odd one.
  const double parity = std::fabs(y) < 0x1p53 ? half - std::floor(half) : 0;
  const double whole = parity == 0.5 ? std::copysign(size, x) : size;
  const double real = x < 0 && x > -infinity && std::floor(y) != y ? not_a_number : whole;
  return y == 0 || x == 1 ? 1 : (std::isnan(x) || std::isnan(y) ? not_a_number : real);
}

/// Up to this size, a whole exponent is multiplied out.
inline constexpr int longest_product = 15;

/// It has no loop, so a constant `n` leaves only the products that it needs.
HALOCART_INLINE_EVERYWHERE double whole_power(double x, int n) {
  const auto bits = static_cast<unsigned>(n < 0 ? -n : n);
  const double square = x * x;
  const double fourth = square * square;
  double product = (bits & 1U) != 0 ? x : 1;
  if ((bits & 2U) != 0) product *= square;
  if ((bits & 4U) != 0) product *= fourth;
  if ((bits & 8U) != 0) product *= fourth * fourth;
  return n < 0 ? 1 / product : product;
}

/// An estimate, and one step of Newton's method.
HALOCART_INLINE_EVERYWHERE double cbrt(double x) {
  const double size = std::fabs(x);
  const double guess = exp<float>(log<float>(size) * (1.0 / 3));
  const double root = guess + (size / (guess * guess) - guess) * (1.0 / 3);
  return size > 0 && size < infinity ? std::copysign(root, x) : x;
}

template <class T>
HALOCART_INLINE_EVERYWHERE double sinh(double x) {
  const double size = std::fabs(x);
  const double e = expm1<T>(size);
  return std::copysign(size > 40 ? half_exp<T>(size) : 0.5 * (e + e / (e + 1)), x);
}

template <class T>
HALOCART_INLINE_EVERYWHERE double cosh(double x) {
  const double half = half_exp<T>(std::fabs(x));
  return half + 0.25 / half;
}

template <class T>
HALOCART_INLINE_EVERYWHERE double tanh(double x) {
  const double size = std::fabs(x);
  const double less_one = value_less_one(scaled_exp<T>({size > 20 ? 40 : 2 * size, 0}));
  return std::copysign(less_one / (less_one + 2), x);
}

}  // namespace halocart::detail::series
