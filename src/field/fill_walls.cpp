// Applies wall conditions.

#include <utility>

#include "base/boxes.hpp"
#include "field/wall_layer.hpp"
#include "field/walls.hpp"
#include "geometry/staggering.hpp"

namespace halocart::detail {
namespace {

/// `across` gives the range on the two other axes.
void fill_ghost_layer(const FieldState& field, const Box& across, int axis, int side, int depth) {
  const Layout& layout = field.layout;
  const auto [ghost, mirror] = reflection_of(field, axis, side, depth);
  const Box ghosts = with_range(across, axis, ghost, ghost + 1);
  const WallLayers layers(field.grid);
  for (int c = 0; c < field.options.components; ++c) {
    const WallCondition& condition = field.walls->conditions[c][axis][side];
    if (condition.kind == WallKind::none) continue;
    if (condition.kind != WallKind::custom) {
      layers.set(field.type, wall_layer(field, axis, side, depth, c), ghosts);
      continue;
    }
    layers.flush();
    const Index mirror_depth = std::abs(mirror - ghost) - depth;
    condition.custom({field.storage.origin, layout.strides[1], layout.strides[2], layout.strides[3],
                      (side == 0 ? 1 : -1) * layout.strides[axis],
                      std::max(layout.own.upper[axis], mirror_depth + 1), depth, c,
                      field.options.components, device_positions(field)},
                     ghosts);
  }
}

/// With diagonals, the ghosts of the earlier axes must have been filled.
void fill_along(const WallRegion& region, int axis) {
  const auto& [field, box, diagonals] = region;
  const Layout& layout = field->layout;
  Box across = intersect(box, diagonals ? layout.within_walls : layout.own);
  for (int earlier = 0; earlier < axis && diagonals; ++earlier)
    across = with_range(across, earlier, box.lower[earlier], box.upper[earlier]);
  const std::array<Index, 2> depths{
      layout.at_wall[axis][0] ? -box.lower[axis] : 0,
      layout.at_wall[axis][1] ? box.upper[axis] - layout.own.upper[axis] : 0};
  // Layer by layer from both ends: where the halo is wider than the domain, a mirror image is
  // itself a ghost beyond the opposite wall.
  for (int depth = 1; depth <= std::max(depths[0], depths[1]); ++depth) {
    if (depth > 1 && depth >= layout.own.upper[axis]) WallLayers(field->grid).flush();
    for (int side = 0; side < 2; ++side) {
      if (depth <= depths[side]) fill_ghost_layer(*field, across, axis, side, depth);
    }
  }
}

}  // namespace

void for_each_fixed_wall(const FieldState& field,
                         FunctionRef<void(const WallLayer&, const Box& points, int axis)> visit) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!on_faces(field.options.location, axis)) continue;
    for (int side = 0; side < 2; ++side) {
      const Box points = intersect(wall_plane(field, axis, side), field.layout.within_walls);
      for (int c = 0; c < field.options.components && !points.empty(); ++c) {
        if (field.walls->conditions[c][axis][side].kind == WallKind::dirichlet)
          visit(wall_layer(field, axis, side, 0, c), points, axis);
      }
    }
  }
}

void after_wall_change(FieldState& field) {
  field.walled = {};
  if (field.options.location == Location::cell) return;
  const WallLayers layers(field.grid);
  int latest = 0;
  for_each_fixed_wall(field, [&](const WallLayer& layer, const Box& points, int axis) {
    if (std::exchange(latest, axis) != axis) layers.flush();  // where walls meet, the later wins
    layers.set(field.type, layer, points);
  });
  layers.flush();
}

void fill_walls(GridState& grid, std::span<const WallRegion> regions) {
  const bool diagonals = std::ranges::any_of(regions, &WallRegion::diagonals);
  for (int axis = 0; axis < 3; ++axis) {
    for (const WallRegion& region : regions) fill_along(region, axis);
    if (diagonals || axis == 2) WallLayers(grid).flush();
  }
}

}  // namespace halocart::detail
