#pragma once

// Tells the kinds of a field's value type apart, and converts between them.

#include <cstdint>
#include <type_traits>

#include <halocart/base/kokkos.hpp>
#include <halocart/base/value_type.hpp>

namespace halocart::detail {

template <class T>
constexpr ValueType value_type_of() {
  if constexpr (std::is_same_v<T, float>) {
    return ValueType::float32;
  } else if constexpr (std::is_same_v<T, double>) {
    return ValueType::float64;
  } else if constexpr (std::is_same_v<T, Kokkos::complex<float>>) {
    return ValueType::complex64;
  } else if constexpr (std::is_same_v<T, Kokkos::complex<double>>) {
    return ValueType::complex128;
  } else {
    static_assert(std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) != 2,
                  "a field holds float, double, Kokkos::complex of either, or integers of 8, 32 "
                  "or 64 bits");
    constexpr bool is_signed = std::is_signed_v<T>;
    if (sizeof(T) == 1) return is_signed ? ValueType::int8 : ValueType::uint8;
    if (sizeof(T) == 4) return is_signed ? ValueType::int32 : ValueType::uint32;
    return is_signed ? ValueType::int64 : ValueType::uint64;
  }
}

/// A cast that also takes a double to a complex of floats without a warning.
template <class T, class From>
KOKKOS_FORCEINLINE_FUNCTION T convert(const From& value) {
  if constexpr (is_complex<T> && std::is_arithmetic_v<From>) {
    return T(static_cast<typename T::value_type>(value));
  } else {
    return static_cast<T>(value);
  }
}

/// What interpolating or multiplying values of type T gives.
template <class T>
using Widened = std::conditional_t<is_complex<T>, Kokkos::complex<double>, double>;

}  // namespace halocart::detail
