#pragma once

#include <cstdint>

#include <halocart/detail/base/value_traits.hpp>

namespace halocart::detail {

/// Calls `function(T{})` with the C++ type that `type` stands for.
template <class Function>
auto with_type(ValueType type, const Function& function) {
  switch (type) {
    case ValueType::int8:
      return function(std::int8_t{});
    case ValueType::uint8:
      return function(std::uint8_t{});
    case ValueType::int32:
      return function(std::int32_t{});
    case ValueType::uint32:
      return function(std::uint32_t{});
    case ValueType::int64:
      return function(std::int64_t{});
    case ValueType::uint64:
      return function(std::uint64_t{});
    case ValueType::float32:
      return function(float{});
    case ValueType::complex64:
      return function(Kokkos::complex<float>{});
    case ValueType::complex128:
      return function(Kokkos::complex<double>{});
    case ValueType::float64:
      break;
  }
  return function(double{});
}

/// The type of the real and imaginary parts of T, or T itself.
template <class T>
struct ScalarOf {
  using Type = T;
};
template <class T>
struct ScalarOf<Kokkos::complex<T>> {
  using Type = T;
};
template <class T>
using Scalar = typename ScalarOf<T>::Type;

}  // namespace halocart::detail
