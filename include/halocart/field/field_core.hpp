#pragma once

// Between Field<T> and the compiled code, which handles every type of value alike.

#include <array>
#include <functional>
#include <string_view>
#include <type_traits>

#include <halocart/base/for_each_point.hpp>
#include <halocart/base/value_traits.hpp>
#include <halocart/field/any_field.hpp>
#include <halocart/field/array_layout.hpp>
#include <halocart/field/boundary.hpp>
#include <halocart/field/position_table.hpp>

namespace halocart::detail {

/// The block's first value.
void* origin_of(const FieldState& field);

std::shared_ptr<FieldState> wrap_array(const Grid& on, const std::string& name, ValueType type,
                                       void* array, const WrapOptions& wrap);
void rebind(FieldState& field, void* array);

/// Throws Error unless neighbours along x are neighbours in memory, as kernels need.
void require_rows(std::string_view call, const FieldState& field);
/// Follows halocart's own writes to the values that a rank stores: as `mark_modified`, and the
/// second copies of shared faces get the new values too.
void after_overwrite(FieldState& field);

void copy_in(FieldState& field, const void* source, const ArrayLayout& layout);
void copy_out(const FieldState& field, void* target, const ArrayLayout& layout);
void fill_from_host(FieldState& field,
                    FunctionRef<void(const Position&, int component, void* value)> evaluate);

/// One layer of ghosts beyond a wall, in one component.
struct GhostLayer {
  void* origin;
  Index y_step, z_step, component_step;
  Index inward;    ///< the step along the wall's axis, away from the wall
  Index readable;  ///< how many values are defined from the wall inward
  int depth;
  int component;
  PositionTable positions;
};

using CustomWall = std::function<void(const GhostLayer&, const Box& ghosts)>;

void set_constant_wall(FieldState& field, Wall wall, int component, WallKind kind, const void* g);
void set_varying_wall(FieldState& field, Wall wall, int component, WallKind kind,
                      FunctionRef<void(const Position&, void* g)> evaluate);
void set_custom_wall(FieldState& field, Wall wall, int component, const CustomWall& fill);

template <class T, class Kernel>
struct CustomGhost {
  Kernel kernel;
  GhostLayer layer;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j, Index k) const {
    T* ghost = static_cast<T*>(layer.origin) + i + j * layer.y_step + k * layer.z_step;
    const Inner<T> inner(ghost + layer.depth * layer.inward, layer.inward, layer.component_step,
                         layer.component, layer.readable);
    ghost[layer.component * layer.component_step] =
        convert<T>(kernel(inner, layer.depth, layer.positions.at_ghost(i, j, k)));
  }
};

/// A constant, a function of position, or a function of position and component.
template <class T, class Given>
KOKKOS_FORCEINLINE_FUNCTION T value_at(const Given& given, const Position& position,
                                       int component) {
  if constexpr (std::is_invocable_v<const Given&, Position, int>) {
    return convert<T>(given(position, component));
  } else if constexpr (std::is_invocable_v<const Given&, Position>) {
    return convert<T>(given(position));
  } else {
    return convert<T>(given);
  }
}

template <class T, class Given>
struct FillPoint {
  Given given;
  T* origin;
  Index y_step, z_step;
  int component;
  PositionTable positions;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j, Index k) const {
    origin[i + j * y_step + k * z_step] = value_at<T>(given, positions.at(i, j, k), component);
  }
};

}  // namespace halocart::detail
