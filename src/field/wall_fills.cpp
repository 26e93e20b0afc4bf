#include "field/wall_fills.hpp"

#include "base/boxes.hpp"
#include "field/walls.hpp"
#include "geometry/staggering.hpp"

namespace halocart::detail {
namespace {

/// A layer that repeats the values at the other end of its rows.
WallLayer seam_layer(const FieldState& field, int side, int component) {
  const Strides& steps = field.layout.strides;
  WallLayer layer{};
  layer.origin = field.storage.origin + component * steps[3] * field.value_bytes;
  layer.y_step = steps[1];
  layer.z_step = steps[2];
  layer.to_mirror = (side == 0 ? 1 : -1) * field.layout.own.upper[0];
  layer.rule = static_cast<Index>(WallRule::periodic);
  return layer;
}

int depth_of(const Reach& reach, int axis, int side) {
  return reach.widths[axis][side] + (side == 1 && reach.overhang[axis] ? 1 : 0);
}

}  // namespace

Index3 radius_of(const FieldState& field, const Reach& reach) {
  Index3 radius{};
  for (int axis = 0; axis < 3; ++axis) {
    if (!field.layout.collapsed[axis])
      radius[axis] = std::max(depth_of(reach, axis, 0), depth_of(reach, axis, 1));
  }
  return radius;
}

bool WallFills::can_fill(const FieldState& field, const Reach& reach, int axis) {
  const Split& split = field.grid.geometry.split;
  // A mirror image must be a value of the same block.
  const Index room = split.thinnest(axis) - (split.divides(axis) ? 1 : 0);
  return !field.wrapped && radius_of(field, reach)[axis] <= room &&
         std::ranges::none_of(field.walls->conditions, [&](const auto& conditions) {
           return std::ranges::count(conditions[axis], WallKind::custom, &WallCondition::kind) > 0;
         });
}

void WallFills::add_ghosts(const FieldState& field, const Reach& reach, int axis) {
  const Layout& layout = field.layout;
  const Geometry& geometry = field.grid.geometry;
  const bool seam = axis == 0 && geometry.axes[0].periodic() && !geometry.split.divides(0);
  Index3 radius = radius_of(field, reach);
  Box room = layout.within_walls;
  for (int other = 0; other < 3; ++other) {
    if (other != axis && !reach.diagonals) radius[other] = 0;
    if (other < axis)
      room = with_range(room, other, layout.allocated.lower[other], layout.allocated.upper[other]);
  }
  for (int c = 0; c < field.options.components; ++c) {
    for (int side = 0; side < 2; ++side) {
      if (!seam && !layout.at_wall[axis][side]) continue;
      for (int depth = 1; depth <= depth_of(reach, axis, side); ++depth) {
        const Index ghost = reflection_of(field, axis, side, depth).ghost;
        layers_.push_back(
            {layer_setter(field.type),
             seam ? seam_layer(field, side, c) : wall_layer(field, axis, side, depth, c),
             with_range(room, axis, ghost, ghost + 1), radius});
      }
    }
  }
}

void WallFills::add_wall_values(const FieldState& field) {
  for_each_fixed_wall(field, [&](const WallLayer& layer, const Box& points, int /*axis*/) {
    layers_.push_back({layer_setter(field.type), layer, points, {}});
  });
}

void WallFills::fill(const Box& points, const Box& limit) const {
  if (points.empty()) return;
  for (const auto& [set, rule, room, radius] : layers_) {
    const Box part = intersect(intersect(grown(points, radius), room), limit);
    if (!part.empty()) set(rule, part);
  }
}

void WallFills::fill(const Box& points) const {
  fill(points, grown(points, {max_halo + 1, max_halo + 1, max_halo + 1}));
}

}  // namespace halocart::detail
