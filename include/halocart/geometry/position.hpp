#pragma once

#include <halocart/base/box.hpp>
#include <halocart/detail/base/build.hpp>

namespace halocart {

/// Where a value is.
struct Position {
  Index i = 0, j = 0, k = 0;  ///< global index
  double x = 0, y = 0, z = 0;
  /// The size of the volume that the value stands for: between the faces around a centre, or
  /// between the centres around a face.
  double dx = 0, dy = 0, dz = 0;
  /// The distances to the previous value and to the next. Beyond a wall that is the ghost.
  double dx_lower = 0, dy_lower = 0, dz_lower = 0;
  double dx_upper = 0, dy_upper = 0, dz_upper = 0;

  /// The members for one axis.
  struct Along {
    Index index;
    double coordinate, width, lower, upper;
  };
  /// For kernels that serve any axis.
  [[nodiscard]] HALOCART_EVERYWHERE Along along(AnyAxis axis) const {
    if (axis.number == 0) return {i, x, dx, dx_lower, dx_upper};
    if (axis.number == 1) return {j, y, dy, dy_lower, dy_upper};
    return {k, z, dz, dz_lower, dz_upper};
  }
};

}  // namespace halocart
