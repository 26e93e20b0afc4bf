#pragma once

// Between Field<T> and the compiled code, which handles every type of value alike.

#include <functional>
#include <string_view>

#include <halocart/detail/base/function_ref.hpp>
#include <halocart/detail/field/position_table.hpp>
#include <halocart/field/any_field.hpp>
#include <halocart/field/array_layout.hpp>
#include <halocart/field/wall.hpp>

namespace halocart::detail {

/// The block's first value.
void* origin_of(const FieldState& field);

std::shared_ptr<FieldState> wrap_array(const Grid& on, const std::string& name, ValueType type,
                                       void* array, const WrapOptions& wrap);
void rebind(FieldState& field, void* array);

/// Returns the first component to fill, and the one past the last. Throws Error where the field
/// cannot be filled by a kernel.
std::pair<int, int> before_fill(const FieldState& field, int component);
/// Follows halocart's own writes to the values that a rank stores: the ghosts turn stale, and the
/// second copies of shared faces get the new values too. `whole` says that no old value is left.
void after_overwrite(FieldState& field, bool whole = true);
/// The same after `fill`, which also readies a user's array for deposits.
void after_fill(FieldState& field, int component);
/// Makes the ghosts stale. They stay so for as long as the result lives.
std::shared_ptr<const void> open_for_writing(FieldState& field);
/// Makes ghosts stale, and restores the values stored on Dirichlet walls.
void after_write(FieldState& field);

void copy_in(FieldState& field, const void* source, const ArrayLayout& layout);
void copy_out(const FieldState& field, void* target, const ArrayLayout& layout);
void fill_from_host(FieldState& field, int component,
                    FunctionRef<void(const Position&, int c, void* value)> evaluate);

/// `allocate` runs on the root alone, and gives room for that many values.
void gather(const FieldState& field, const Box& box, int root, FunctionRef<void*(Index)> allocate);
void scatter(FieldState& field, const void* values, Index count, int root);

/// One layer of ghosts beyond a wall, in one component.
struct GhostLayer {
  void* origin;
  Index y_step, z_step, component_step;
  Index inward;    ///< the step along the wall's axis, away from the wall
  Index readable;  ///< how many values are defined from the wall inward
  int depth;
  int component, components;
  PositionTable positions;
};

using CustomWall = std::function<void(const GhostLayer&, const Box& ghosts)>;

void set_constant_wall(FieldState& field, Wall wall, int component, const WallForm& form,
                       const void* g);
void set_varying_wall(FieldState& field, Wall wall, int component, const WallForm& form,
                      FunctionRef<void(const Position&, void* g)> evaluate);
void set_custom_wall(FieldState& field, Wall wall, int component, const CustomWall& fill);

}  // namespace halocart::detail
