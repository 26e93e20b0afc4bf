// Applies wall conditions.

#include <cmath>
#include <cstring>

#include "base/boxes.hpp"
#include "base/with_type.hpp"
#include "field/walls.hpp"
#include "geometry/staggering.hpp"

namespace halocart::detail {
namespace {

enum class Rule : std::uint8_t { on_wall, dirichlet, neumann };

/// One layer of one component, parallel to a wall.
struct Layer {
  Box points;
  int axis;
  int side;
  int component;
  Rule rule;
  Index to_mirror = 0;  ///< in memory
  double distance = 0;  ///< to the mirror image
};

template <class T>
struct WallPoint {
  T* origin;
  Index y_step, z_step, to_mirror;
  Rule rule;
  double distance;
  T constant;
  const T* table;  ///< null for the constant
  Index table_zero, table_x, table_y, table_z;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j, Index k) const {
    T* value = origin + i + j * y_step + k * z_step;
    const T g =
        table == nullptr ? constant : table[table_zero + i * table_x + j * table_y + k * table_z];
    if (rule == Rule::on_wall) {
      *value = g;
    } else if (rule == Rule::dirichlet) {
      *value = static_cast<T>(g + g - value[to_mirror]);
    } else if constexpr (std::is_integral_v<T>) {
      *value = static_cast<T>(value[to_mirror] + static_cast<T>(static_cast<double>(g) * distance));
    } else {
      *value = value[to_mirror] + g * static_cast<Scalar<T>>(distance);
    }
  }
};

template <class T>
void set_layer_of(const FieldState& field, const Layer& layer) {
  const WallCondition& condition = field.walls->conditions[layer.component][layer.axis][layer.side];
  const Box plane = wall_plane(field, layer.axis, layer.side);
  Strides table = dense_strides(plane.extents());
  table[layer.axis] = 0;
  const Strides& steps = field.layout.strides;
  T constant{};
  std::memcpy(static_cast<void*>(&constant), condition.constant.data(), sizeof(T));
  for_each_point(
      "halocart wall", layer.points,
      WallPoint<T>{
          reinterpret_cast<T*>(field.storage.origin) + layer.component * steps[3], steps[1],
          steps[2], layer.to_mirror, layer.rule, layer.distance, constant,
          condition.varies ? reinterpret_cast<const T*>(condition.table.device()) : nullptr,
          -offset_of(plane.lower, table), table[0], table[1], table[2]});
}

void set_layer(const FieldState& field, const Layer& layer) {
  with_type(field.type, [&]<class T>(T) { set_layer_of<T>(field, layer); });
}

/// `across` gives the range on the two other axes.
void fill_ghost_layer(const FieldState& field, const Box& across, int axis, int side, int depth) {
  const Layout& layout = field.layout;
  const Index inward = side == 0 ? 1 : -1;
  const Index first = side == 0 ? 0 : layout.own.upper[axis] - 1;
  const Index ghost = first - inward * depth;
  const Index mirror_depth = on_faces(field.options.location, axis) ? depth : depth - 1;
  const Index mirror = first + inward * mirror_depth;
  const Box ghosts = with_range(across, axis, ghost, ghost + 1);
  const double* coordinates = field.coordinates[axis].values.data() - layout.allocated.lower[axis];

  for (int c = 0; c < field.options.components; ++c) {
    const WallCondition& condition = field.walls->conditions[c][axis][side];
    if (condition.kind == WallKind::custom) {
      condition.custom(
          {field.storage.origin, layout.strides[1], layout.strides[2], layout.strides[3],
           inward * layout.strides[axis], std::max(layout.own.upper[axis], mirror_depth + 1), depth,
           c, device_positions(field)},
          ghosts);
    } else {
      set_layer(field, {ghosts, axis, side, c,
                        condition.kind == WallKind::dirichlet ? Rule::dirichlet : Rule::neumann,
                        (mirror - ghost) * layout.strides[axis],
                        std::abs(coordinates[mirror] - coordinates[ghost])});
    }
  }
}

}  // namespace

void after_wall_change(FieldState& field) {
  field.walled = {};
  for (int axis = 0; axis < 3; ++axis) {
    if (!on_faces(field.options.location, axis)) continue;
    for (int side = 0; side < 2; ++side) {
      for (int c = 0; c < field.options.components; ++c) {
        if (field.walls->conditions[c][axis][side].kind != WallKind::dirichlet) continue;
        const Box points = intersect(wall_plane(field, axis, side), field.layout.within_walls);
        set_layer(field, {points, axis, side, c, Rule::on_wall});
      }
    }
  }
}

void fill_walls(const FieldState& field, const Box& region, bool diagonals) {
  const Layout& layout = field.layout;
  Box across = intersect(region, diagonals ? layout.within_walls : layout.own);
  for (int axis = 0; axis < 3; ++axis) {
    const std::array<Index, 2> depths{
        layout.at_wall[axis][0] ? -region.lower[axis] : 0,
        layout.at_wall[axis][1] ? region.upper[axis] - layout.own.upper[axis] : 0};
    // Layer by layer from both ends: where the halo is wider than the domain, a mirror image is
    // itself a ghost beyond the opposite wall.
    for (int depth = 1; depth <= std::max(depths[0], depths[1]); ++depth) {
      for (int side = 0; side < 2; ++side) {
        if (depth <= depths[side]) fill_ghost_layer(field, across, axis, side, depth);
      }
    }
    if (diagonals) across = with_range(across, axis, region.lower[axis], region.upper[axis]);
  }
}

}  // namespace halocart::detail
