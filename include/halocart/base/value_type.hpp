#pragma once

#include <cstdint>

namespace halocart {

/// The type of a field's values. `complex64` is two floats, `complex128` two doubles.
enum class ValueType : std::uint8_t {
  int8,
  uint8,
  int32,
  uint32,
  int64,
  uint64,
  float32,
  float64,
  complex64,
  complex128
};

}  // namespace halocart
