#pragma once

// Where a rank's particles are in memory: an array for the ids, each coordinate and each property.

#include <cstdint>

#include <halocart/base/box.hpp>
#include <halocart/detail/base/build.hpp>

namespace halocart::detail {

inline constexpr std::int64_t removed_id = -1;
/// The column of the first property.
inline constexpr int first_property = 4;

struct Columns {
  void* memory;
  Index step;  ///< from one column to the next, in words of 8 bytes
  int properties;

  [[nodiscard]] HALOCART_INLINE_EVERYWHERE std::int64_t* ids() const {
    return static_cast<std::int64_t*>(memory);
  }
  [[nodiscard]] HALOCART_INLINE_EVERYWHERE double* position(int axis) const {
    return static_cast<double*>(memory) + (1 + axis) * step;
  }
  [[nodiscard]] HALOCART_INLINE_EVERYWHERE double* property(int n) const {
    return static_cast<double*>(memory) + (first_property + n) * step;
  }
};

/// Where a kernel lists the particles that the host must see to.
struct MarkList {
  Index* places;
  unsigned long long* count;  ///< the type that GPUs have 64-bit atomics for
};

}  // namespace halocart::detail
