#pragma once

// Works out the strides, ghosts and padding of a field's block.

#include <array>

#include <halocart/field/any_field.hpp>

#include "base/strided.hpp"
#include "geometry/coverage.hpp"
#include "geometry/geometry.hpp"

namespace halocart::detail {

inline constexpr int max_halo = 64;

/// How one block of a field lies in memory. Local indices count from the block's first value.
struct Layout {
  Layout(const Geometry& geometry, const Parts& part, const FieldOptions& options, int value_bytes);
  /// Of a user's array. Throws Error where its strides make values overlap. See Wrapped for
  /// `sides`.
  Layout(const Geometry& geometry, const Parts& part, const WrapOptions& options,
         const std::optional<Widths>& sides = {});

  Box block;      ///< the stored values, in global indices
  Box own;        ///< the same in local indices
  Box held;       ///< with the second copies of shared faces
  Box allocated;  ///< with ghosts, in local indices
  /// `allocated` without the ghosts beyond walls.
  Box within_walls;
  /// Where coordinates and wall values are known: `allocated`, and for a user's array also what a
  /// field that is made `like` it allocates.
  Box tabulated;
  Strides strides{};
  Index origin = 0;  ///< values before local index 0
  Index size = 0;    ///< values in all
  /// Every row starts on a cache line. Very short rows are not padded to that.
  bool aligned = false;
  /// A periodic y or z axis of one cell: its stride is 0, so its ghosts are its values.
  std::array<bool, 3> collapsed{};
  /// By axis and side: whether the block touches a wall there, or else another rank's block.
  std::array<std::array<bool, 2>, 3> at_wall{};
  std::array<std::array<bool, 2>, 3> at_neighbour{};

 private:
  explicit Layout(const Box& values);
  void surround(const Geometry& geometry, const Parts& part, const Halo& halo);
};

}  // namespace halocart::detail
