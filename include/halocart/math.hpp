#pragma once

// Maths for kernels. These functions work on every back end, keep a kernel's loop in vector
// registers, and give the same bits on any CPU or GPU. docs/fast-kernels.md gives their errors.
//
// As in <cmath>, a `float` gives a `float`, and a `double` or an integer gives a `double`.

#include <concepts>
#include <type_traits>

#include <halocart/detail/base/angles.hpp>
#include <halocart/detail/base/exponentials.hpp>

namespace halocart {
namespace detail {

template <class T>
concept Number = std::integral<T> || std::same_as<T, float> || std::same_as<T, double>;

/// The type of a function's result. An integer beside a `float` leaves it a `float`.
template <class... T>
using Real = std::conditional_t<std::same_as<std::common_type_t<T...>, float>, float, double>;

/// False where a negative integer would become an unsigned one.
template <class... T>
inline constexpr bool keeps_signs =
    std::is_signed_v<std::common_type_t<T...>> || (std::is_unsigned_v<T> && ...);

}  // namespace detail

namespace math {

/// As std::min: where one is NaN, the result is the first. It takes two numbers or more.
template <detail::Number A, detail::Number... Rest>
  requires(sizeof...(Rest) >= 1 && detail::keeps_signs<A, Rest...>)
HALOCART_INLINE_EVERYWHERE auto min(A a, Rest... rest) {
  using T = std::common_type_t<A, Rest...>;
  auto least = static_cast<T>(a);
  ((least = static_cast<T>(rest) < least ? static_cast<T>(rest) : least), ...);
  return least;
}

/// As std::max: where one is NaN, the result is the first. It takes two numbers or more.
template <detail::Number A, detail::Number... Rest>
  requires(sizeof...(Rest) >= 1 && detail::keeps_signs<A, Rest...>)
HALOCART_INLINE_EVERYWHERE auto max(A a, Rest... rest) {
  using T = std::common_type_t<A, Rest...>;
  auto most = static_cast<T>(a);
  ((most = most < static_cast<T>(rest) ? static_cast<T>(rest) : most), ...);
  return most;
}

/// The number from `lowest` to `highest` that is nearest to `x`. A NaN stays.
template <detail::Number T, detail::Number Lowest, detail::Number Highest>
HALOCART_INLINE_EVERYWHERE auto clamp(T x, Lowest lowest, Highest highest) {
  return math::min(math::max(x, lowest), highest);
}

/// An integer stays an integer.
template <detail::Number T>
HALOCART_INLINE_EVERYWHERE T abs(T x) {
  if constexpr (std::integral<T>) {
    return math::max(x, static_cast<T>(std::is_signed_v<T> ? -x : x));
  } else {
    return std::fabs(x);
  }
}

/// The default threshold of `flush`: 1e-292 for a `double`, and 1e-31 for a `float`. A number that
/// large can be multiplied by one as small as a rounding error, and still not be subnormal.
template <std::floating_point T>
inline constexpr T tiny = std::numeric_limits<T>::min() / std::numeric_limits<T>::epsilon();

/// 0 for a number below `threshold` in size, and otherwise the number. Use it on what a kernel
/// stores, to keep subnormal numbers out of a field: some CPUs take a hundred times as long for
/// them.
template <std::floating_point T>
HALOCART_INLINE_EVERYWHERE T flush(T x, std::type_identity_t<T> threshold = tiny<T>) {
  return std::fabs(x) < threshold ? T{0} : x;
}

// These give exactly what the functions of <cmath> give.

template <detail::Number T>
HALOCART_INLINE_EVERYWHERE detail::Real<T> sqrt(T x) {
  return std::sqrt(static_cast<detail::Real<T>>(x));
}

template <detail::Number T>
HALOCART_INLINE_EVERYWHERE detail::Real<T> floor(T x) {
  return std::floor(static_cast<detail::Real<T>>(x));
}

template <detail::Number T>
HALOCART_INLINE_EVERYWHERE detail::Real<T> ceil(T x) {
  return std::ceil(static_cast<detail::Real<T>>(x));
}

template <detail::Number T>
HALOCART_INLINE_EVERYWHERE detail::Real<T> round(T x) {
  return std::round(static_cast<detail::Real<T>>(x));
}

template <detail::Number T, detail::Number U>
HALOCART_INLINE_EVERYWHERE detail::Real<T, U> copysign(T size, U sign) {
  return std::copysign(static_cast<detail::Real<T, U>>(size),
                       static_cast<detail::Real<T, U>>(sign));
}

// These may differ from those of <cmath> in the last bits. `sin`, `cos` and `tan` give NaN for an
// angle above 1e9 in size.

#define HALOCART_MATH_FUNCTION(name, expression)              \
  template <detail::Number T>                                 \
  HALOCART_INLINE_EVERYWHERE detail::Real<T> name(T number) { \
    namespace series = detail::series;                        \
    using R = detail::Real<T>;                                \
    const auto x = static_cast<double>(number);               \
    return static_cast<R>(expression);                        \
  }

HALOCART_MATH_FUNCTION(exp, series::exp<R>(x))
HALOCART_MATH_FUNCTION(expm1, series::expm1<R>(x))
HALOCART_MATH_FUNCTION(log, series::log<R>(x))
HALOCART_MATH_FUNCTION(log1p, series::log1p<R>(x))
HALOCART_MATH_FUNCTION(sinh, series::sinh<R>(x))
HALOCART_MATH_FUNCTION(cosh, series::cosh<R>(x))
HALOCART_MATH_FUNCTION(tanh, series::tanh<R>(x))
HALOCART_MATH_FUNCTION(cbrt, series::cbrt(x))
HALOCART_MATH_FUNCTION(sin, series::direction_of<R>(x).sine)
HALOCART_MATH_FUNCTION(cos, series::direction_of<R>(x).cosine)
HALOCART_MATH_FUNCTION(tan, series::direction_of<R>(x).sine / series::direction_of<R>(x).cosine)
HALOCART_MATH_FUNCTION(asin, series::atan2<R>(x, series::other_leg(x)))
HALOCART_MATH_FUNCTION(acos, series::atan2<R>(series::other_leg(x), x))
HALOCART_MATH_FUNCTION(atan, series::atan2<R>(x, 1))

#undef HALOCART_MATH_FUNCTION

template <detail::Number Y, detail::Number X>
HALOCART_INLINE_EVERYWHERE detail::Real<Y, X> atan2(Y y, X x) {
  using R = detail::Real<Y, X>;
  return static_cast<R>(detail::series::atan2<R>(static_cast<double>(y), static_cast<double>(x)));
}

/// An exponent of an integer type, from -15 to 15, gives a product: `pow(x, 2)` is `x * x`, and
/// `pow(x, -2)` is `1 / (x * x)`.
template <detail::Number X, detail::Number Y>
HALOCART_INLINE_EVERYWHERE detail::Real<X, Y> pow(X x, Y y) {
  using R = detail::Real<X, Y>;
  const auto base = static_cast<double>(x);
  const auto exponent = static_cast<double>(y);
  if (std::integral<Y> && std::fabs(exponent) <= detail::series::longest_product)
    return static_cast<R>(detail::series::whole_power(base, static_cast<int>(y)));
  return static_cast<R>(detail::series::pow<R>(base, exponent));
}

}  // namespace math
}  // namespace halocart
