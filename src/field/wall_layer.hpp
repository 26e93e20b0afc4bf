#pragma once

// One layer of values, parallel to a wall, and the rule that sets it.

#include <cstddef>
#include <cstdint>

#include "field/field_state.hpp"

namespace halocart::detail {

enum class WallRule : std::uint8_t { on_wall, dirichlet, neumann, robin, periodic };

/// It has no padding, for Batch.
struct WallLayer {
  std::byte* origin;  ///< of its component
  Index y_step, z_step;
  Index to_mirror;  ///< in memory
  // With a gradient, a ghost is `ratio` times its mirror image, plus `distance` times `g`.
  double ratio, distance;
  Index rule;
  /// `g` at an index is `table[table_zero + i * table_x + ...]`, or else the constant.
  const std::byte* table;
  Index table_zero, table_x, table_y, table_z;
  std::int64_t constant_low, constant_high;
};

/// Where a layer of ghosts and its mirror image lie along the wall's axis, in local indices.
struct Reflection {
  Index ghost;
  Index mirror;
};
/// The first ghost has depth 1, and values on the wall depth 0.
Reflection reflection_of(const FieldState& field, int axis, int side, int depth);

/// For the field's own storage. The wall must not be a custom one.
WallLayer wall_layer(const FieldState& field, int axis, int side, int depth, int component);

/// Visits each layer of stored values that a Dirichlet wall fixes, by axis.
void for_each_fixed_wall(const FieldState& field,
                         FunctionRef<void(const WallLayer&, const Box& points, int axis)> visit);

/// Sets the layer at `points`, on this thread.
using SetLayer = void (*)(const WallLayer& layer, const Box& points);
SetLayer layer_setter(ValueType type);

/// Sets layers where the fields live. On a device, all up to a `flush` share one launch, so none
/// may depend on another.
class WallLayers {
 public:
  explicit WallLayers(GridState& grid) : grid_(grid) {}
  void set(ValueType type, const WallLayer& layer, const Box& points) const;
  void flush() const;

 private:
  GridState& grid_;
};

}  // namespace halocart::detail
