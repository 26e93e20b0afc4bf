#include "geometry/near_routes.hpp"

#include <utility>

#include "base/boxes.hpp"
#include "geometry/weights.hpp"

namespace halocart::detail {
namespace {

/// To copy one more box takes as long as to copy so many more values.
constexpr Index cost_of_box = 32;

/// The part of `lower` to `upper` that is within `radius` of `cell` or, where `period` is not 0, of
/// one of its images. With two such parts it has all between them too.
std::array<Index, 2> near_part(Index lower, Index upper, Index cell, Index radius, Index period) {
  Index first = cell;
  Index last = cell;
  if (period > 0) {
    first = lower - radius + wrap(cell - (lower - radius), period);
    last = upper - 1 + radius - wrap(upper - 1 + radius - cell, period);
  }
  return {std::max(first - radius, lower), std::min(last + radius + 1, upper)};
}

/// Of a box in global indices, which may lie beyond a periodic seam.
Box near_part(const Geometry& geometry, Box box, const Index3& cell, Index radius) {
  for (int axis = 0; axis < 3; ++axis) {
    const GridAxis& along = geometry.axes[axis];
    const auto [lower, upper] = near_part(box.lower[axis], box.upper[axis], cell[axis], radius,
                                          along.periodic() ? along.cells() : 0);
    if (lower >= upper) return {};
    box = with_range(box, axis, lower, upper);
  }
  return box;
}

}  // namespace

// Beside a wall, all values that a point is interpolated from lie to one side of it.
NearRoutes::NearRoutes(const Geometry& geometry, const Parts& part, Interpolation method)
    : geometry_(geometry),
      block_(geometry.split.block(part)),
      radius_(2 * halo_needed(method) - 1) {}

void NearRoutes::clear() {
  cells_.clear();
  for (Known& known : known_) known.is_current = false;
}

void NearRoutes::add(const GridPoint& point) {
  Index3 cell{};
  for (int axis = 0; axis < 3; ++axis) {
    // A point on the upper wall counts as in the last cell.
    const GridAxis& along = geometry_.axes[axis];
    cell[axis] = std::min(point[axis].cell, along.cells() - (along.periodic() ? 0 : 1));
  }
  // No route of a probe has values further than this from a side of the block.
  const Index reach = 2 * radius_ + 1;
  if (near_part(geometry_, block_, cell, reach).empty()) return;
  for (int axis = 0; axis < 3; ++axis) {
    if (geometry_.split.divides(axis) &&
        (cell[axis] < block_.lower[axis] + reach || cell[axis] >= block_.upper[axis] - reach))
      return cells_.push_back(cell);
  }
}

void NearRoutes::cut(const std::vector<Box>& boxes, std::vector<Box>& parts) const {
  parts.clear();
  for (const Box& box : boxes) {
    const std::size_t before = parts.size();
    const Box global = relative_to(box, relative_to(Index3{}, block_.lower));
    Index cost = 0;
    for (auto cell = cells_.begin(); cell != cells_.end() && cost < box.count(); ++cell) {
      const Box part = near_part(geometry_, global, *cell, radius_);
      if (part.empty()) continue;
      parts.push_back(relative_to(part, block_.lower));
      cost += cost_of_box + part.count();
    }
    if (cost < box.count()) continue;
    parts.resize(before);
    parts.push_back(box);
  }
}

const Routes* NearRoutes::of(const Routes& whole, Location location, const Layers& ghosts) {
  const auto found = std::ranges::find_if(known_, [&](const Known& known) {
    return known.location == location && known.ghosts == ghosts;
  });
  Known& known = found != known_.end() ? *found : known_.emplace_back(Known{location, ghosts});
  Routes& routes = known.routes;
  if (!std::exchange(known.is_current, true)) {
    routes.copies = whole.copies;
    routes.neighbours.resize(whole.neighbours.size());
    for (std::size_t n = 0; n < whole.neighbours.size(); ++n) {
      cut(whole.neighbours[n].sends, routes.neighbours[n].sends);
      cut(whole.neighbours[n].receives, routes.neighbours[n].receives);
    }
  }
  const auto is_idle = [](const auto& one) { return one.sends.empty() && one.receives.empty(); };
  return routes.copies.empty() && std::ranges::all_of(routes.neighbours, is_idle) ? nullptr
                                                                                  : &routes;
}

}  // namespace halocart::detail
