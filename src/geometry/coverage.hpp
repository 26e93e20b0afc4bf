#pragma once

// Which ghosts are wanted, and which are fresh.

#include <algorithm>
#include <array>
#include <cstdint>

namespace halocart::detail {

/// Layers of ghosts, by axis and then by side: 0 is the lower and 1 the upper.
using Widths = std::array<std::array<int, 2>, 3>;

constexpr Widths widest(Widths a, const Widths& b) {
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 2; ++side) a[axis][side] = std::max(a[axis][side], b[axis][side]);
  }
  return a;
}

/// The ghosts that one reader needs.
struct Reach {
  Widths widths{};
  bool diagonals = false;
  /// The reader also visits the upper wall's face, where this field has a ghost and no value; so it
  /// needs one more layer beyond that wall. Implies `diagonals`.
  std::array<bool, 3> overhang{};
};

/// What an exchange does where blocks also hold their upper faces.
enum class SharedFaces : std::uint8_t {
  absent,
  kept,        ///< it fills the ghosts around them
  overwritten  ///< it fills them, and no ghost
};

/// Ghosts to exchange.
struct Layers {
  Widths skipped{};    ///< across the faces, these inner ones are left out
  Widths faces{};      ///< straight across the block's faces
  Widths diagonals{};  ///< at its edges and corners
  SharedFaces shared = SharedFaces::absent;

  friend constexpr bool operator==(const Layers&, const Layers&) = default;
};

/// A set of ghosts: the union of some reaches.
struct Coverage {
  Widths faces{};      ///< straight across the block's faces
  Widths diagonals{};  ///< at its edges and corners
  std::array<bool, 3> overhang{};

  friend constexpr bool operator==(const Coverage&, const Coverage&) = default;

  /// The least reach that contains `reach` and can be added without forgetting anything.
  [[nodiscard]] constexpr Reach widened(Reach reach) const {
    if (!reach.diagonals) return reach;
    reach.widths = widest(reach.widths, diagonals);
    for (int axis = 0; axis < 3; ++axis)
      reach.overhang[axis] = reach.overhang[axis] || overhang[axis];
    return reach;
  }

  [[nodiscard]] constexpr Coverage with(const Reach& reach) const {
    const Reach wide = widened(reach);
    if (!wide.diagonals) return {widest(faces, wide.widths), diagonals, overhang};
    return {widest(faces, wide.widths), wide.widths, wide.overhang};
  }

  [[nodiscard]] constexpr bool covers(const Reach& reach) const { return with(reach) == *this; }

  [[nodiscard]] constexpr Layers layers() const { return {{}, faces, diagonals}; }

  /// What must be exchanged to add `reach`; `Layers{}` where that is nothing.
  [[nodiscard]] constexpr Layers missing(const Reach& reach) const {
    const Coverage all = with(reach);
    if (all.layers() == layers()) return {};
    return {faces, all.faces, all.diagonals == diagonals ? Widths{} : all.diagonals};
  }
};

}  // namespace halocart::detail
