#pragma once

#include <array>
#include <span>

#include <halocart/geometry/interpolation.hpp>

#include "geometry/grid_axis.hpp"

namespace halocart::detail {

/// The values along one axis that make up an interpolated one. None has weight 0. On a periodic
/// axis the indices are not wrapped: they lie around the point's cell.
struct Weights {
  std::array<Index, 4> index{};
  std::array<double, 4> weight{};
  int count = 0;
};

/// The value just below the point. A point on a value belongs to the interval below it.
Index value_below(const GridAxis& axis, bool staggered, const AxisPoint& point);

/// At `x`, the polynomial that is 1 at node `n` and 0 at the others.
double lagrange_weight(std::span<const double> nodes, Index n, double x);

/// Lagrange weights, from global coordinates alone. Near a wall the support shifts inward, and the
/// values are extrapolated; wall_weights.hpp has the weights for walls that were set.
Weights interpolation_weights(const GridAxis& axis, bool staggered, const AxisPoint& point,
                              Interpolation method);

/// The index of the value nearest to `x`, as for `nearest`. Throws Error where `x` is outside.
Index layer_nearest(const GridAxis& along, int axis, bool staggered, double x);

/// How far beyond its block an owner reads.
constexpr int halo_needed(Interpolation method) { return method == Interpolation::cubic ? 2 : 1; }

/// Along one axis.
constexpr int values_taken(Interpolation method) {
  return method == Interpolation::nearest ? 1 : 2 * halo_needed(method);
}

/// In the order of Interpolation's values.
inline constexpr std::array<const char*, 3> interpolation_names{"nearest", "linear", "cubic"};

}  // namespace halocart::detail
