#include "stencil/plane_ring.hpp"

#include "base/boxes.hpp"
#include "field/walls.hpp"
#include "geometry/staggering.hpp"

namespace halocart::detail {

Index PlaneRing::lay_out(const FieldState& field, const Box& wanted, const Index3& radius,
                         Index planes) {
  const Layout& layout = field.layout;
  field_ = &field;
  set_layer_ = layer_setter(field.type);
  radius_ = radius;
  planes_ = planes;
  region_ = wanted;
  for (int axis = 0; axis < 3; ++axis) {
    if (layout.at_wall[axis][0]) region_.lower[axis] = std::max<Index>(wanted.lower[axis], 0);
    if (layout.at_wall[axis][1])
      region_.upper[axis] = std::min(wanted.upper[axis], layout.own.upper[axis]);
  }

  on_walls_.clear();
  ghosts_.clear();
  allocated_ = region_;
  for (int axis = 0; axis < 3; ++axis) {
    if (on_faces(field.options.location, axis)) plan_walls(axis, region_, true);
    plan_walls(axis, Box(allocated_), false);
  }

  // As in a field: index 0 of a row starts a cache line, and its lower ghosts end the row before.
  const Index line = cache_line / field.value_bytes;
  const Index row = round_up(allocated_.extent(0), line);
  const Index component = (row * allocated_.extent(1) / line | 1) * line;
  strides_ = {1, row, component * field.options.components, component};
  origin_ = wrap(allocated_.lower[0], line) - allocated_.lower[0] - allocated_.lower[1] * row;
  return (line + planes * strides_[2]) * field.value_bytes;
}

void PlaneRing::plan_walls(int axis, const Box& across, bool on_wall) {
  const FieldState& field = *field_;
  const std::array touched{
      field.layout.at_wall[axis][0] && region_.lower[axis] == 0,
      field.layout.at_wall[axis][1] && region_.upper[axis] == field.layout.own.upper[axis]};
  const auto deepest = static_cast<int>(on_wall ? 0 : radius_[axis]);
  for (int side = 0; side < 2; ++side) {
    for (int depth = on_wall ? 0 : 1; touched[side] && depth <= deepest; ++depth) {
      const auto [ghost, mirror] = reflection_of(field, axis, side, depth);
      allocated_.lower[axis] = std::min(allocated_.lower[axis], ghost);
      allocated_.upper[axis] = std::max(allocated_.upper[axis], ghost + 1);
      for (int c = 0; c < field.options.components; ++c) {
        if (on_wall && field.walls->conditions[c][axis][side].kind != WallKind::dirichlet) continue;
        (on_wall ? on_walls_ : ghosts_)
            .push_back({wall_layer(field, axis, side, depth, c),
                        with_range(across, axis, ghost, ghost + 1), axis, c, mirror - ghost});
      }
    }
  }
}

std::byte* PlaneRing::origin_of(Index k) const {
  return memory_ + (origin_ + wrap(k, planes_) * strides_[2]) * field_->value_bytes;
}

void PlaneRing::bind(Index k, Slot& slot, Ring& ring) const {
  const std::array<bool, 3>& collapsed = field_->layout.collapsed;
  const Index place = wrap(k, planes_);
  slot.base = memory_;
  slot.steps.y = collapsed[1] ? 0 : strides_[1];
  slot.steps.z = collapsed[2] ? 0 : strides_[2];
  slot.steps.component = strides_[3];
  slot.bias = origin_ + place * strides_[2] - k * slot.steps.z;
  slot.streamed = false;
  ring = {planes_ * slot.steps.z, static_cast<int>(-place), static_cast<int>(planes_ - 1 - place)};
}

void PlaneRing::load(Index k, std::span<const ValueSource> sources) const {
  const int bytes = field_->value_bytes;
  for (const ValueSource& source : sources) {
    const Box common = intersect(source.box, plane(k));
    if (common.empty()) continue;
    copy_on_this_thread(
        {origin_of(k) + (common.lower[0] + common.lower[1] * strides_[1]) * bytes, strides_,
         source.first +
             offset_of(relative_to(common.lower, source.box.lower), source.strides) * bytes,
         source.strides, common.extents(), field_->options.components, bytes});
  }
}

void PlaneRing::set(const Wall& wall, Index k) const {
  WallLayer layer = wall.layer;
  layer.origin = origin_of(k) + wall.component * strides_[3] * field_->value_bytes;
  layer.y_step = strides_[1];
  layer.z_step = 0;
  layer.to_mirror = wall.axis < 2
                        ? wall.to_mirror * strides_[wall.axis]
                        : (wrap(k + wall.to_mirror, planes_) - wrap(k, planes_)) * strides_[2];
  set_layer_(layer, with_range(wall.points, 2, k, k + 1));
}

void PlaneRing::complete(Index k, bool written) const {
  const auto set_all = [&](const std::vector<Wall>& walls) {
    for (const Wall& wall : walls) {
      const Index at = wall.points.lower[2];
      if (wall.axis < 2 && has_values_at(k)) set(wall, k);
      // A ghost plane waits for its mirror image, or for its own turn in the ring.
      if (wall.axis == 2 && k == std::max(at, at + wall.to_mirror)) set(wall, at);
    }
  };
  if (written) set_all(on_walls_);
  set_all(ghosts_);
}

}  // namespace halocart::detail
