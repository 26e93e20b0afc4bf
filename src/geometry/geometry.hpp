#pragma once

#include <array>
#include <optional>
#include <vector>

#include <halocart/geometry/location.hpp>

#include "geometry/grid_axis.hpp"
#include "geometry/split.hpp"
#include "geometry/staggering.hpp"

namespace halocart::detail {

using Axes = std::array<GridAxis, 3>;

/// Throws Error where the options describe no grid.
Axes make_axes(const GridOptions& options);

/// A point inside the domain.
using GridPoint = std::array<AxisPoint, 3>;

/// The distinct ranks whose closed blocks contain a point. Each divided axis on whose cut the point
/// lies doubles them, with the lower side first; x varies fastest.
struct Owners {
  std::array<int, 8> ranks{};
  int count = 0;

  [[nodiscard]] const int* begin() const { return ranks.data(); }
  [[nodiscard]] const int* end() const { return ranks.data() + count; }
};

/// Coordinates and the split: all that can be said of a grid without MPI.
struct Geometry {
  Axes axes;
  Split split;

  [[nodiscard]] Index3 cells() const { return {axes[0].cells(), axes[1].cells(), axes[2].cells()}; }
  /// Whether blocks continue along an axis, in another block or across the seam.
  [[nodiscard]] bool is_open(int axis) const {
    return split.divides(axis) || (axes[axis].periodic() && !is_flat(axis));
  }
  /// Whether the axis is y or z, and one periodic cell: the problem does not depend on it.
  [[nodiscard]] bool is_flat(int axis) const {
    return axis > 0 && axes[axis].periodic() && axes[axis].cells() == 1;
  }
  /// Whether blocks with shared faces hold a second copy along this axis.
  [[nodiscard]] bool can_share(Location location, int axis) const {
    return on_faces(location, axis) && !is_flat(axis);
  }
  /// All values of a field.
  [[nodiscard]] Box values(Location location) const;
  /// The values of a field that one block stores.
  [[nodiscard]] Box values(Location location, const Parts& part) const;

  /// The up to 26 distinct ranks whose blocks touch this one, ascending, without its own.
  [[nodiscard]] std::vector<int> neighbours(const Parts& part) const;

  /// Nothing where the point is outside or not finite.
  [[nodiscard]] std::optional<GridPoint> locate(const Point& point) const;
  [[nodiscard]] Owners owners(const GridPoint& point) const;
};

}  // namespace halocart::detail
