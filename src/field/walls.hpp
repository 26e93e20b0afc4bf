#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include <halocart/field/field_core.hpp>

#include "field/field_state.hpp"

namespace halocart::detail {

struct WallCondition {
  WallKind kind = WallKind::neumann;
  /// `g` is this value, unless it varies.
  alignas(16) std::array<std::byte, 16> constant{};
  bool varies = false;
  /// `g` over the wall's plane, ghosts included; see wall_plane.
  Table<std::byte> table;
  Box plane;  ///< of the field that it was set for
  CustomWall custom;
};

struct Walls {
  explicit Walls(int components) : conditions(static_cast<std::size_t>(components)) {}

  void replace(WallKind from, WallKind to) {
    for (auto& component : conditions) {
      for (int wall = 0; wall < 6; ++wall) {
        WallKind& kind = component[wall / 2][wall % 2].kind;
        if (kind == from) kind = to;
      }
    }
  }

  /// By component, then by axis and side.
  std::vector<std::array<std::array<WallCondition, 2>, 3>> conditions;
};

/// The local indices of the layer of values on or next to a wall, ghosts around it included. It is
/// empty where this rank has no part in the wall.
Box wall_plane(const FieldState& field, int axis, int side);

/// Makes the ghosts beyond walls stale, and sets the values stored on Dirichlet walls. Their ghosts
/// on other ranks are set there, so no exchange follows from it.
void after_wall_change(FieldState& field);

/// Fills the ghosts beyond walls that lie in `region`, in local indices, in x, y, z order. Without
/// `diagonals`, only those straight across the block's faces.
void fill_walls(const FieldState& field, const Box& region, bool diagonals);

}  // namespace halocart::detail
