#pragma once

// Unweighted reductions over all values of a field, in one component or all. NaN propagates. Every
// rank gets the result, which does not depend on the split. All are collective.

#include <cmath>
#include <cstdint>
#include <type_traits>

#include <halocart/detail/stencil/sweep.hpp>
#include <halocart/field/field.hpp>

namespace halocart {
namespace detail {

/// Integer fields use `integer`, in two's complement, and the others `number`.
struct Total {
  Kokkos::complex<double> number{0, 0};
  std::int64_t integer = 0;
};

Total reduce_values(const AnyField& field, Role role, int component);
Kokkos::complex<double> dot_product(const AnyField& a, const AnyField& b, int component);

template <class Result>
Result total_as(const Total& total) {
  if constexpr (std::is_integral_v<Result>) {
    return static_cast<Result>(total.integer);
  } else if constexpr (is_complex<Result>) {
    return total.number;
  } else {
    return static_cast<Result>(total.number.real());
  }
}

template <class T>
using SumType =
    std::conditional_t<std::is_integral_v<T>,
                       std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>,
                       Widened<T>>;

}  // namespace detail

/// A double, a complex of doubles, or a 64-bit integer. Each component's sum is exact, then
/// rounded.
template <class T>
detail::SumType<T> sum(const Field<T>& field, int component = all_components) {
  return detail::total_as<detail::SumType<T>>(
      detail::reduce_values(field, detail::Role::sum, component));
}

template <class T>
  requires(!detail::is_complex<T>)
T min(const Field<T>& field, int component = all_components) {
  return detail::total_as<T>(detail::reduce_values(field, detail::Role::min, component));
}

template <class T>
  requires(!detail::is_complex<T>)
T max(const Field<T>& field, int component = all_components) {
  return detail::total_as<T>(detail::reduce_values(field, detail::Role::max, component));
}

/// The sum of `a * b` in double precision, with `a` conjugated where it is complex.
template <class T>
detail::Widened<T> dot(const Field<T>& a, const Field<T>& b, int component = all_components) {
  return detail::total_as<detail::Widened<T>>({detail::dot_product(a, b, component)});
}

/// The square root of `dot(field, field)`.
template <class T>
double norm(const Field<T>& field, int component = all_components) {
  return std::sqrt(detail::dot_product(field, field, component).real());
}

}  // namespace halocart
