#include "stencil/row_ends.hpp"

#include "field/walls.hpp"
#include "stencil/tiling.hpp"

namespace halocart::detail {

void RowEnds::clear() {
  walls_.clear();
  seams_.clear();
}

bool RowEnds::take(const FieldState& field, const Shape& shape) {
  const Geometry& geometry = field.grid.geometry;
  const std::array depths{std::max(-shape.lower[0], 0), std::max(shape.upper[0], 0)};
  const Index count = field.layout.own.upper[0];
  if (field.wrapped || shape.diagonals || geometry.split.divides(0) || count >= longest_row ||
      count <= std::max(depths[0], depths[1]))
    return false;
  if (field.walled.faces[0][0] >= depths[0] && field.walled.faces[0][1] >= depths[1]) return false;
  if (geometry.axes[0].periodic()) {
    seams_.push_back({&field, -depths[0], count - depths[0], depths[0]});
    seams_.push_back({&field, count, 0, depths[1]});
    return true;
  }
  for (const auto& conditions : field.walls->conditions) {
    if (std::ranges::count(conditions[0], WallKind::custom, &WallCondition::kind) > 0) return false;
  }
  for (int c = 0; c < field.options.components; ++c) {
    for (int side = 0; side < 2; ++side) {
      for (int depth = 1; depth <= depths[side]; ++depth) {
        walls_.push_back({layer_setter(field.type), wall_layer(field, 0, side, depth, c),
                          reflection_of(field, 0, side, depth).ghost});
      }
    }
  }
  return true;
}

void RowEnds::fill(const Box& rows) const {
  for (const auto& [set, layer, ghost] : walls_) set(layer, with_range(rows, 0, ghost, ghost + 1));
  for (const auto& [field, ghost, source, width] : seams_) {
    const Strides& strides = field->layout.strides;
    copy_on_this_thread({field->address({ghost, rows.lower[1], rows.lower[2]}),
                         strides,
                         field->address({source, rows.lower[1], rows.lower[2]}),
                         strides,
                         {width, rows.extent(1), rows.extent(2)},
                         field->options.components,
                         field->value_bytes});
  }
}

}  // namespace halocart::detail
