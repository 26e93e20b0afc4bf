#include <algorithm>

#include "base/boxes.hpp"
#include "base/strided.hpp"
#include "base/text.hpp"
#include "base/value_info.hpp"
#include "io/resampled.hpp"
#include "io/stored_file.hpp"

namespace halocart::detail {
namespace {

/// Bounds the memory: a cubic point needs 64 values.
constexpr std::size_t numbers_at_once = 16384;

/// Scattered values of one dataset. Until `load`, it only notes which ones are asked for, so that
/// one read can fetch them all.
class ScatteredValues {
 public:
  ScatteredValues() = default;
  explicit ScatteredValues(const FieldInfo& dataset) : dataset_(&dataset) {}

  double at(const Index3& place, int number) {
    // A wall's dataset has one place along the axes on which it does not vary.
    const auto& [nx, ny, nz] = dataset_->count;
    const Index offset =
        offset_of({place[0] % nx, place[1] % ny, place[2] % nz}, dense_strides(dataset_->count));
    if (numbers_.empty()) {
      offsets_.push_back(offset);
      return 0;
    }
    const Index row = std::ranges::lower_bound(offsets_, offset) - offsets_.begin();
    return numbers_[row * numbers_per_point(*dataset_) + number];
  }

  void load(const StoredFile& file) {
    if (offsets_.empty()) return;
    std::ranges::sort(offsets_);
    offsets_.erase(std::unique(offsets_.begin(), offsets_.end()), offsets_.end());
    numbers_ = file.read(*dataset_, offsets_);
  }

 private:
  const FieldInfo* dataset_ = nullptr;
  std::vector<Index> offsets_;
  std::vector<double> numbers_;
};

class StoredSampler {
 public:
  StoredSampler(const StoredFile& file, const FieldInfo& field, Interpolation method)
      : file_(file),
        field_(field),
        method_(method),
        axes_(axes_of(file.info())),
        stored_walls_(file.walls(field)),
        prescribed_(field.components) {
    for (const StoredWall& wall : stored_walls_) {
      for (int c = 0; c < field.components; ++c)
        prescribed_[c][wall.wall / 2][wall.wall % 2] = wall.prescribed[c];
    }
  }

  void sample(std::span<const Point> points, std::vector<double>& results) {
    values_ = ScatteredValues(field_);
    for (const StoredWall& wall : stored_walls_) walls_[wall.wall] = ScatteredValues(wall.values);
    std::vector<double> unknown;
    for (const Point& point : points) sample_at(point, unknown);
    values_.load(file_);
    for (ScatteredValues& wall : walls_) wall.load(file_);
    for (const Point& point : points) sample_at(point, results);
  }

 private:
  [[nodiscard]] GridPoint located(const Point& point) const {
    GridPoint inside;
    for (int axis = 0; axis < 3; ++axis) {
      const GridAxis& along = axes_[axis];
      const std::optional<AxisPoint> found = along.locate(point[axis]);
      if (!found) {
        fail("the point ", point, " is outside the domain, where ", axis_names[axis], " runs from ",
             along.lower(), " to ", along.upper());
      }
      inside[axis] = *found;
    }
    return inside;
  }

  /// Where the file has the value with this index. It is 0 along `normal`, if that is an axis.
  [[nodiscard]] Index3 place_of(const Index3& index, const Point& point, int normal = -1) const {
    Index3 places{};
    for (int axis = 0; axis < 3; ++axis) {
      if (axis == normal) continue;
      const bool staggered = on_faces(field_.location, axis);
      const Index global = wrap(index[axis], axes_[axis].values(staggered));
      const auto [place, rest] = std::div(global - field_.first[axis], field_.stride[axis]);
      if (rest != 0 || place < 0 || place >= field_.count[axis]) {
        fail("the point ", point, " needs the values at ", axis_names[axis], " = ",
             axes_[axis].coordinate(staggered, global), ", which the snapshot ",
             quoted(file_.path()), " leaves out; probe a checkpoint, or use nearest interpolation");
      }
      places[axis] = place;
    }
    return places;
  }

  /// Adds in the order of Interpolator, and so gives its bits.
  double weighted_sum(const PointWeights& weights, const Point& point, int number) {
    const Weights& x = weights.along[0].values;
    const Weights& y = weights.along[1].values;
    const Weights& z = weights.along[2].values;
    double in_volume = -0.0;
    for (int k = 0; k < z.count; ++k) {
      double in_plane = -0.0;
      for (int j = 0; j < y.count; ++j) {
        double in_row = -0.0;
        for (int i = 0; i < x.count; ++i) {
          in_row += x.weight[i] *
                    values_.at(place_of({x.index[i], y.index[j], z.index[k]}, point), number);
        }
        in_plane += y.weight[j] * in_row;
      }
      in_volume += z.weight[k] * in_plane;
    }
    return in_volume + weights.part_of_walls([&](int wall, const Index3& index) {
      return walls_[wall].at(place_of(index, point, wall / 2), number);
    });
  }

  void sample_at(const Point& point, std::vector<double>& results) {
    const GridPoint inside = located(point);
    const int scalars = info(field_.type).scalars;
    for (int c = 0; c < field_.components; ++c) {
      const PointWeights weights(axes_, field_.location, inside, method_, prescribed_[c]);
      for (int part = 0; part < scalars; ++part)
        results.push_back(weighted_sum(weights, point, c * scalars + part));
    }
  }

  const StoredFile& file_;
  const FieldInfo& field_;
  Interpolation method_;
  Axes axes_;
  std::vector<StoredWall> stored_walls_;
  std::vector<PrescribedWalls> prescribed_;  ///< by component
  ScatteredValues values_;
  std::array<ScatteredValues, 6> walls_;
};

}  // namespace

Interpolation interpolation_for(const FileInfo& file, std::string name) {
  const auto noted = file.user.find(interpolation_key);
  if (name.empty() && noted != file.user.end() &&
      std::holds_alternative<std::string>(noted->second))
    name = std::get<std::string>(noted->second);
  const auto* const found = std::ranges::find(interpolation_names, name);
  if (found == interpolation_names.end()) return Interpolation::linear;
  return static_cast<Interpolation>(found - interpolation_names.begin());
}

std::vector<double> sample_stored(const StoredFile& file, const FieldInfo& field,
                                  std::span<const Point> points, Interpolation method) {
  StoredSampler sampler(file, field, method);
  const std::size_t batch = numbers_at_once / numbers_per_point(field);
  std::vector<double> results;
  for (std::size_t first = 0; first < points.size(); first += batch)
    sampler.sample(points.subspan(first, std::min(batch, points.size() - first)), results);
  return results;
}

}  // namespace halocart::detail
