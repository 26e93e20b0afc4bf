#include "geometry/weights.hpp"

#include <algorithm>

#include "base/boxes.hpp"
#include "base/text.hpp"

namespace halocart::detail {

Index value_below(const GridAxis& axis, bool staggered, const AxisPoint& point) {
  if (point.on_face) return point.cell - 1;
  return staggered || point.coordinate > axis.coordinate(false, point.cell) ? point.cell
                                                                            : point.cell - 1;
}

double lagrange_weight(std::span<const double> nodes, Index n, double x) {
  double weight = 1;
  for (Index m = 0; m < std::ssize(nodes); ++m) {
    if (m != n) weight *= (x - nodes[m]) / (nodes[n] - nodes[m]);
  }
  return weight;
}

namespace {

Index nearest_value(const GridAxis& axis, bool staggered, const AxisPoint& point) {
  // Faces are nearest to the points between two centres, and centres to those between two faces.
  return value_below(axis, !staggered, point) + (staggered ? 1 : 0);
}

}  // namespace

Weights interpolation_weights(const GridAxis& axis, bool staggered, const AxisPoint& point,
                              Interpolation method) {
  const Index values = axis.values(staggered);
  if (values == 1) return {{0}, {1.0}, 1};

  Index size = 1;
  Index first = 0;
  if (method == Interpolation::nearest) {
    first = nearest_value(axis, staggered, point);
  } else {
    size = Index{2} * halo_needed(method);
    first = value_below(axis, staggered, point) + 1 - size / 2;
  }
  if (!axis.periodic()) {
    size = std::min(size, values);
    first = std::clamp<Index>(first, 0, values - size);
  }

  std::array<double, 4> nodes{};
  for (Index n = 0; n < size; ++n) nodes[n] = axis.coordinate(staggered, first + n);
  Weights weights;
  for (Index n = 0; n < size; ++n) {
    const double weight = lagrange_weight(std::span(nodes).first(size), n, point.coordinate);
    if (weight == 0) continue;
    weights.index[weights.count] = first + n;
    weights.weight[weights.count++] = weight;
  }
  return weights;
}

Index layer_nearest(const GridAxis& along, int axis, bool staggered, double x) {
  const std::optional<AxisPoint> point = along.locate(x);
  if (!point) {
    fail("the slice at ", axis_names[axis], " = ", x, " is outside the domain, which runs from ",
         along.lower(), " to ", along.upper());
  }
  return wrap(interpolation_weights(along, staggered, *point, Interpolation::nearest).index[0],
              along.values(staggered));
}

}  // namespace halocart::detail
