#pragma once

// A field's wall conditions, and the calls that apply them to a whole block.

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include <halocart/detail/field/field_core.hpp>

#include "field/field_state.hpp"
#include "geometry/wall_weights.hpp"

namespace halocart::detail {

struct WallCondition {
  WallKind kind = WallKind::neumann;
  /// The serial number of the field that it was set for, which `like` copies, and the grid's count
  /// of `events` by then. Both are 0 for a wall that was never set.
  std::int64_t set_for = 0;
  std::int64_t set_at = 0;
  /// A `robin` wall is kept with b = 1: its outward gradient is `g` minus this times the value.
  double rate = 0;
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

  [[nodiscard]] bool any_custom() const {
    return had_custom && std::ranges::any_of(conditions, [](const auto& component) {
             return std::ranges::any_of(component, [](const std::array<WallCondition, 2>& sides) {
               return sides[0].kind == WallKind::custom || sides[1].kind == WallKind::custom;
             });
           });
  }

  /// By component, then by axis and side.
  std::vector<std::array<std::array<WallCondition, 2>, 3>> conditions;
  bool had_custom = false;  ///< spares most stencils the search for one
};

/// What probes and sources go by: the walls that were set to `dirichlet`, `neumann` or `robin`.
PrescribedWalls prescribed_walls(const FieldState& field, int component);
/// `g` of wall number `2 * axis + side`, beside a local index, whose entry for that axis does not
/// matter. `part` is 1 for the imaginary part.
double prescribed_at(const FieldState& field, int component, int wall, Index3 local, int part);

/// The local indices of the layer of values on or next to a wall, ghosts around it included. It is
/// empty where this rank has no part in the wall.
Box wall_plane(const FieldState& field, int axis, int side);
/// The points of that layer, moved onto the wall: those at which a `g` that varies is evaluated.
void visit_wall_points(const FieldState& field, int axis, int side,
                       FunctionRef<void(const Position&)> visit);

/// Makes the ghosts beyond walls stale, and sets the values stored on Dirichlet walls. Their ghosts
/// on other ranks are set there, so no exchange follows from it.
void after_wall_change(FieldState& field);

/// The ghosts beyond walls that lie in `box`, in local indices. Without `diagonals`, only those
/// straight across the block's faces.
struct WallRegion {
  const FieldState* field;
  Box box;
  bool diagonals;
};

/// Fills them in x, y, z order. A device takes one launch for all, or with diagonals one for each
/// axis.
void fill_walls(GridState& grid, std::span<const WallRegion> regions);

}  // namespace halocart::detail
