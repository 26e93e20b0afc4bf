#pragma once

// The kernels that Field<T> wraps around a user's function, for `fill` and for custom walls.

#include <type_traits>

#include <halocart/detail/base/value_traits.hpp>
#include <halocart/detail/field/field_core.hpp>
#include <halocart/field/boundary.hpp>

namespace halocart::detail {

template <class T, class Kernel>
struct CustomGhost {
  Kernel kernel;
  GhostLayer layer;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j, Index k) const {
    T* ghost = static_cast<T*>(layer.origin) + i + j * layer.y_step + k * layer.z_step;
    const Inner<T> inner(ghost + layer.depth * layer.inward, layer.inward, layer.component_step,
                         layer.component, layer.components, layer.readable);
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
