#include <cmath>

#include <halocart/app/fields.hpp>
#include <halocart/io/checkpoint.hpp>
#include <halocart/stencil/reductions.hpp>

#include "app/finite_value.hpp"
#include "app/point_list.hpp"
#include "app/settings.hpp"
#include "internal/grids.hpp"

namespace halocart::app {

FieldSource::FieldSource(const Table& table, std::string_view key, std::optional<double> fallback)
    : table_(table), key_(key) {
  if (fallback && !table.has(key)) {
    formula_ = Formula(table.get(key, *fallback));
  } else if (table.has_table(key)) {
    file_ = table.table(key).path("file");
    dataset_ = table.table(key).get<std::string>("dataset");
    check_coordinates_ = table.table(key).get("check_coordinates", true);
    // Its default stays out of the run's record, which older checkpoints must still match.
    resample_ = table.table(key).has("resample") && table.table(key).get<bool>("resample");
  } else {
    formula_ = table.formula(key, {"x", "y", "z"});
  }
}

template <class T>
void FieldSource::fill(const Field<T>& field, int component) const {
  if (formula_) {
    const Formula& formula = *formula_;
    return field.fill_from_host(
        [&](const Position& at) {
          return detail::finite<T>(formula({at.x, at.y, at.z}, at), at, table_, key_);
        },
        component);
  }
  read_dataset(file_, dataset_, field, {check_coordinates_, component, resample_});
  if (!std::isfinite(min(field, component)) || !std::isfinite(max(field, component))) {
    table_.refuse(key_, detail::text("has values that are missing or not finite in dataset '",
                                     dataset_, "'"));
  }
}

std::vector<Point> read_points(const Table& table, std::string_view key, const Grid& grid) {
  std::vector<Point> points;
  if (table.has_list(key)) {
    points = table.get<std::vector<Point>>(key);
  } else {
    const std::filesystem::path file = table.path(key);
    const std::string content =
        detail::share_file(detail::own_comm(grid), file, detail::max_point_list_bytes);
    for (const detail::ListedPoint& listed : detail::parse_point_list(content, file.string()))
      points.push_back(listed.point);
  }
  for (std::size_t n = 0; n < points.size(); ++n) {
    if (detail::is_inside(points[n], grid)) continue;
    table.refuse(key, detail::text("has point ", n, " at ", points[n],
                                   ", outside the domain, which runs from ", grid.lower(), " to ",
                                   grid.upper()));
  }
  for (Point& point : points) {  // one that misses a wall by rounding counts as on it
    for (int axis = 0; axis < 3; ++axis) {
      if (!grid.periodic()[axis])
        point[axis] = std::clamp(point[axis], grid.lower()[axis], grid.upper()[axis]);
    }
  }
  return points;
}

template void FieldSource::fill(const Field<float>&, int) const;
template void FieldSource::fill(const Field<double>&, int) const;

}  // namespace halocart::app
