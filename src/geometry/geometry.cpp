#include "geometry/geometry.hpp"

#include <algorithm>

#include "base/boxes.hpp"
#include "base/text.hpp"
#include "geometry/staggering.hpp"

namespace halocart::detail {
namespace {

/// Leaves room for components and bytes in 64-bit offsets.
constexpr double max_cells = 1e15;

}  // namespace

Axes make_axes(const GridOptions& options) {
  double cells = 1;
  for (const Index count : options.cells) cells *= static_cast<double>(count);
  if (cells > max_cells) {
    fail("the grid has ", size_text(options.cells), " cells; the limit is ", max_cells, " in all");
  }
  return {GridAxis(0, options), GridAxis(1, options), GridAxis(2, options)};
}

Box Geometry::values(Location location) const {
  Box all;
  for (int axis = 0; axis < 3; ++axis)
    all.upper[axis] = axes[axis].values(on_faces(location, axis));
  return all;
}

Box Geometry::values(Location location, const Parts& part) const {
  Box stored = split.block(part);
  for (int axis = 0; axis < 3; ++axis) {
    if (stored.extent(axis) > 0 && stored.upper[axis] == axes[axis].cells()) {
      stored.upper[axis] = axes[axis].values(on_faces(location, axis));
    }
  }
  return stored;
}

std::vector<int> Geometry::neighbours(const Parts& part) const {
  const Box block = split.block(part);
  if (block.empty()) return {};
  std::array<std::vector<int>, 3> near;
  for (int axis = 0; axis < 3; ++axis) {
    const Index cells = axes[axis].cells();
    for (const Index cell : {block.lower[axis] - 1, block.lower[axis], block.upper[axis]}) {
      if (axes[axis].periodic() || (cell >= 0 && cell < cells)) {
        near[axis].push_back(split.part_of(axis, wrap(cell, cells)));
      }
    }
  }
  std::vector<int> ranks;
  for (const int x : near[0]) {
    for (const int y : near[1]) {
      for (const int z : near[2]) ranks.push_back(split.rank_of({x, y, z}));
    }
  }
  std::erase(ranks, split.rank_of(part));
  std::ranges::sort(ranks);
  ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
  return ranks;
}

std::optional<GridPoint> Geometry::locate(const Point& point) const {
  GridPoint located;
  for (int axis = 0; axis < 3; ++axis) {
    const std::optional<AxisPoint> along = axes[axis].locate(point[axis]);
    if (!along) return std::nullopt;
    located[axis] = *along;
  }
  return located;
}

Owners Geometry::owners(const GridPoint& point) const {
  Parts above{};
  Parts below{};
  for (int axis = 0; axis < 3; ++axis) {
    const AxisPoint& along = point[axis];
    above[axis] = below[axis] = split.part_of(axis, along.cell);
    if (along.on_face && (along.cell > 0 || axes[axis].periodic())) {
      below[axis] = split.part_of(axis, wrap(along.cell - 1, axes[axis].cells()));
    }
  }
  const auto sides = [&](int axis) { return below[axis] == above[axis] ? 1 : 2; };
  const auto part = [&](int axis, int side) { return side == 0 ? below[axis] : above[axis]; };
  Owners found;
  for (int z = 0; z < sides(2); ++z) {
    for (int y = 0; y < sides(1); ++y) {
      for (int x = 0; x < sides(0); ++x) {
        found.ranks[found.count++] = split.rank_of({part(0, x), part(1, y), part(2, z)});
      }
    }
  }
  return found;
}

}  // namespace halocart::detail
