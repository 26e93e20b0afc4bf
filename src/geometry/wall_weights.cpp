#include "geometry/wall_weights.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

namespace halocart::detail {
namespace {

/// Index -1 stands for the lower wall, and the one past the last of the `values` for the upper.
void add_weight(AxisWeights& weights, Index index, Index values, double weight) {
  if (index < 0 || index >= values) {
    weights.walls[index < 0 ? 0 : 1] = weight;
  } else if (weight != 0) {
    weights.values.index[weights.values.count] = index;
    weights.values.weight[weights.values.count++] = weight;
  }
}

/// Where values lie on the walls, a prescribed value replaces the stored one, and a gradient has
/// nothing to add.
AxisWeights on_faces_with_walls(const Weights& plain, Index values,
                                const std::array<Prescription, 2>& walls) {
  AxisWeights weights;
  for (int n = 0; n < plain.count; ++n) {
    Index index = plain.index[n];
    if (index == values - 1 && walls[1].kind == Prescribed::value) index = values;
    if (index == 0 && walls[0].kind == Prescribed::value) index = -1;
    add_weight(weights, index, values, plain.weight[n]);
  }
  return weights;
}

/// The sum of 1 / (x - node) over the nodes, but for the one that is `skipped`.
double sum_of_inverse_distances(std::span<const double> nodes, double x, Index skipped = -1) {
  double sum = 0;
  for (Index n = 0; n < std::ssize(nodes); ++n) sum += n == skipped ? 0 : 1 / (x - nodes[n]);
  return sum;
}

/// The polynomial through the cell centres and walls from `first` to `last`. If `sloped` is a side,
/// the polynomial has one degree more, and takes that wall's gradient too, which has that `rate`.
AxisWeights at_centres_with_walls(const GridAxis& axis, double x, Index first, Index last,
                                  int sloped, double rate) {
  const Index values = axis.cells();
  std::array<double, 4> room{};
  const std::span nodes = std::span(room).first(last - first + 1);
  for (Index n = first; n <= last; ++n)
    nodes[n - first] = n < 0         ? axis.lower()
                       : n == values ? axis.upper()
                                     : axis.coordinate(false, n);

  // At x, the polynomial that is 0 at all nodes, and for which the slope at the wall, plus
  // `signed_rate` times the value there, is 1.
  const double wall = sloped == 0 ? axis.lower() : axis.upper();
  const double signed_rate = sloped == 0 ? -rate : rate;
  double ramp = sloped < 0 ? 0 : 1 / (sum_of_inverse_distances(nodes, wall) + signed_rate);
  for (const double node : nodes) ramp *= sloped < 0 ? 0 : (x - node) / (wall - node);

  AxisWeights weights;
  for (Index n = 0; n < std::ssize(nodes); ++n) {
    const double slope = sloped < 0 ? 0
                                    : lagrange_weight(nodes, n, wall) *
                                          (sum_of_inverse_distances(nodes, wall, n) + signed_rate);
    add_weight(weights, first + n, values, lagrange_weight(nodes, n, x) - slope * ramp);
  }
  if (sloped >= 0) weights.walls[sloped] = sloped == 0 ? -ramp : ramp;  // the gradient is outward
  return weights;
}

}  // namespace

AxisWeights weights_with_walls(const GridAxis& axis, bool staggered, const AxisPoint& point,
                               Interpolation method, const std::array<Prescription, 2>& walls) {
  const auto plain = [&] { return interpolation_weights(axis, staggered, point, method); };
  const Index values = axis.values(staggered);
  if (axis.periodic()) return {plain()};
  if (staggered) return on_faces_with_walls(plain(), values, walls);
  for (int side = 0; side < 2; ++side) {
    if (walls[side].kind == Prescribed::value && point.on_face && point.cell == side * values)
      return {{}, {side == 0 ? 1.0 : 0.0, side == 0 ? 0.0 : 1.0}};
  }
  if (method == Interpolation::nearest) return {plain()};

  const Index lowest = walls[0].kind == Prescribed::nothing ? 0 : -1;
  const Index highest = walls[1].kind == Prescribed::nothing ? values - 1 : values;
  const Index size = std::min(Index{2} * halo_needed(method), highest - lowest + 1);
  const Index below = value_below(axis, false, point);
  const Index first = std::clamp(below + 1 - size / 2, lowest, highest + 1 - size);
  const Index last = first + size - 1;
  if (first >= 0 && last < values) return {plain()};

  const bool lower = first < 0 && walls[0].kind == Prescribed::gradient;
  const bool upper = last == values && walls[1].kind == Prescribed::gradient;
  // Where so few cells lie between two gradients, each counts only up to the centre beside it.
  const int sloped = lower && (!upper || below < 0)             ? 0
                     : upper && (!lower || below == values - 1) ? 1
                                                                : -1;
  return at_centres_with_walls(axis, point.coordinate, first + (lower ? 1 : 0),
                               last - (upper ? 1 : 0), sloped, sloped < 0 ? 0 : walls[sloped].rate);
}

PointWeights::PointWeights(const Axes& axes, Location location, const GridPoint& point,
                           Interpolation method, const PrescribedWalls& walls) {
  for (int axis = 0; axis < 3; ++axis) {
    along[axis] =
        weights_with_walls(axes[axis], on_faces(location, axis), point[axis], method, walls[axis]);
  }
  if (!uses_walls()) return;
  for (int axis = 0; axis < 3; ++axis) {
    plain[axis] = interpolation_weights(axes[axis], on_faces(location, axis), point[axis], method);
    // A value leads a gradient, and of two values the one that the point is nearer to.
    for (int side = 0; side < 2; ++side) {
      if (walls[axis][side].kind == Prescribed::value)
        lead[axis] = std::max(lead[axis], std::abs(along[axis].walls[side]));
    }
    if (along[axis].values.count == 0) lead[axis] = std::numeric_limits<double>::infinity();
  }
}

bool PointWeights::uses_walls() const {
  return std::ranges::any_of(
      along, [](const AxisWeights& axis) { return axis.walls[0] != 0 || axis.walls[1] != 0; });
}

}  // namespace halocart::detail
