#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include <halocart/base/axis.hpp>

namespace halocart {

using Index = std::int64_t;
/// An index or a count for each of x, y and z.
using Index3 = std::array<Index, 3>;
/// Coordinates x, y and z.
using Point = std::array<double, 3>;

/// The indices from `lower` up to, but not including, `upper`.
struct Box {
  Index3 lower{};
  Index3 upper{};

  [[nodiscard]] constexpr Index extent(AnyAxis axis) const {
    return std::max<Index>(upper[axis.number] - lower[axis.number], 0);
  }
  [[nodiscard]] constexpr Index3 extents() const { return {extent(0), extent(1), extent(2)}; }
  [[nodiscard]] constexpr Index count() const { return extent(0) * extent(1) * extent(2); }
  [[nodiscard]] constexpr bool empty() const { return count() == 0; }
  [[nodiscard]] constexpr bool contains(const Index3& index) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (index[axis] < lower[axis] || index[axis] >= upper[axis]) return false;
    }
    return true;
  }
  friend constexpr bool operator==(const Box&, const Box&) = default;
};

}  // namespace halocart
