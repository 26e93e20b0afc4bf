#include <algorithm>

#include "base/boxes.hpp"
#include "base/strided.hpp"
#include "base/text.hpp"
#include "geometry/geometry.hpp"
#include "geometry/staggering.hpp"
#include "geometry/weights.hpp"
#include "io/stored_file.hpp"

namespace halocart::detail {
namespace {

/// Bounds the memory: a cubic point needs 64 values.
constexpr std::size_t numbers_at_once = 16384;

/// Its indices are offsets in the dataset, which add up over the axes.
using Support = std::array<Weights, 3>;

Support support_of(const StoredFile& file, const Axes& axes, const FieldInfo& field,
                   const Point& point, Interpolation method) {
  Support support;
  for (int axis = 0; axis < 3; ++axis) {
    const GridAxis& along = axes[axis];
    const std::optional<AxisPoint> located = along.locate(point[axis]);
    if (!located) {
      fail("the point ", point, " is outside the domain, where ", axis_names[axis], " runs from ",
           along.lower(), " to ", along.upper());
    }
    const bool staggered = on_faces(field.location, axis);
    support[axis] = interpolation_weights(along, staggered, *located, method);
    for (Index& index : std::span(support[axis].index.data(), support[axis].count)) {
      const Index global = wrap(index, along.values(staggered));
      const auto [place, rest] = std::div(global - field.first[axis], field.stride[axis]);
      if (rest != 0 || place < 0 || place >= field.count[axis]) {
        fail("the point ", point, " needs the values at ", axis_names[axis], " = ",
             along.coordinate(staggered, global), ", which the snapshot ", quoted(file.path()),
             " leaves out; probe a checkpoint, or use nearest interpolation");
      }
      index = place * dense_strides(field.count)[axis];
    }
  }
  return support;
}

/// Adds in the order of Interpolator, and so gives its bits.
template <class Value>
double weighted_sum(const Support& support, const Value& value_at) {
  const auto& [x, y, z] = support;
  double in_volume = -0.0;
  for (int k = 0; k < z.count; ++k) {
    double in_plane = -0.0;
    for (int j = 0; j < y.count; ++j) {
      double in_row = -0.0;
      for (int i = 0; i < x.count; ++i)
        in_row += x.weight[i] * value_at(x.index[i] + y.index[j] + z.index[k]);
      in_plane += y.weight[j] * in_row;
    }
    in_volume += z.weight[k] * in_plane;
  }
  return in_volume;
}

}  // namespace

std::vector<double> sample_stored(const StoredFile& file, const FieldInfo& field,
                                  std::span<const Point> points, Interpolation method) {
  const auto axis = [&](int n) {
    return GridAxis(n, file.info().faces[n], file.info().periodic[n]);
  };
  const Axes axes{axis(0), axis(1), axis(2)};
  const int width = numbers_per_point(field);
  const std::size_t batch = numbers_at_once / width;
  std::vector<double> results;
  for (std::size_t first = 0; first < points.size(); first += batch) {
    std::vector<Support> supports;
    std::vector<Index> offsets;
    for (const Point& point : points.subspan(first, std::min(batch, points.size() - first))) {
      weighted_sum(supports.emplace_back(support_of(file, axes, field, point, method)),
                   [&](Index offset) {
                     offsets.push_back(offset);
                     return 0.0;
                   });
    }
    std::ranges::sort(offsets);
    offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
    const std::vector<double> numbers = file.read(field, offsets);
    for (const Support& support : supports) {
      for (int n = 0; n < width; ++n) {
        results.push_back(weighted_sum(support, [&](Index offset) {
          return numbers[(std::ranges::lower_bound(offsets, offset) - offsets.begin()) * width + n];
        }));
      }
    }
  }
  return results;
}

}  // namespace halocart::detail
