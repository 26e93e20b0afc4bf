#pragma once

// Copies between strided arrays, whatever the type of their values.

#include <array>
#include <cstddef>
#include <string_view>

#include <halocart/base/box.hpp>

namespace halocart::detail {

/// Distances in values along x, y, z and the component.
using Strides = std::array<Index, 4>;

/// No gaps; x fastest and the component slowest.
constexpr Strides dense_strides(const Index3& extents) {
  return {1, extents[0], extents[0] * extents[1], extents[0] * extents[1] * extents[2]};
}

constexpr Index offset_of(const Index3& index, const Strides& strides) {
  return index[0] * strides[0] + index[1] * strides[1] + index[2] * strides[2];
}

struct StridedCopy {
  void* to;
  Strides to_strides;
  const void* from;
  Strides from_strides;
  Index3 extents;
  int components;
  int value_bytes;
};

/// Both arrays are where the fields live. It may return before the copy has ended.
void copy_on_device(const StridedCopy& copy);
/// Both arrays are in host memory.
void copy_on_host(const StridedCopy& copy);
void copy_on_this_thread(const StridedCopy& copy);

class LaunchTables;

/// Copies where the fields live, none of which depends on another. A device makes all in one
/// launch.
class Copies {
 public:
  explicit Copies(LaunchTables& tables) : tables_(tables) {}
  void add(const StridedCopy& copy) const;
  /// It may return before the copies have ended.
  void launch(std::string_view name) const;

 private:
  LaunchTables& tables_;
};

/// Zeroes the start of a Buffer where the fields live, from the threads that will use it.
void clear_on_device(std::byte* memory, Index bytes);

}  // namespace halocart::detail
