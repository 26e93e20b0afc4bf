#include "geometry/weights.hpp"

#include <algorithm>

#include "base/boxes.hpp"
#include "base/text.hpp"
#include "geometry/axis_rules.hpp"

namespace halocart::detail {

namespace {

bool is_past_centre(const GridAxis& axis, const AxisPoint& point) {
  return point.coordinate > axis.coordinate(false, point.cell);
}

}  // namespace

Index value_below(const GridAxis& axis, bool staggered, const AxisPoint& point) {
  return value_below(point.cell, point.on_face, is_past_centre(axis, point), staggered);
}

double lagrange_weight(std::span<const double> nodes, Index n, double x) {
  return lagrange_weight(nodes.data(), std::ssize(nodes), n, x);
}

Weights interpolation_weights(const GridAxis& axis, bool staggered, const AxisPoint& point,
                              Interpolation method) {
  const Index values = axis.values(staggered);
  if (values == 1) return {{0}, {1.0}, 1};

  Index size = values_taken(method);
  Index first = first_value(values_taken(method), point.cell, point.on_face,
                            is_past_centre(axis, point), staggered);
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
