#pragma once

// Applies a field's walls around one box of points at a time, while that box is in the cache.

#include <vector>

#include "field/wall_layer.hpp"

namespace halocart::detail {

/// How far from a point a reader with this reach goes, to either side. A wall's mirror makes even a
/// one-sided shape reach both ways.
Index3 radius_of(const FieldState& field, const Reach& reach);

/// A list of layers to set on the host. It holds on to the memory that each field had when it was
/// added, so it outlasts a `swap_values`. Ghosts that it fills do not count as fresh.
class WallFills {
 public:
  void clear() { layers_.clear(); }

  /// Whether `add_ghosts` can serve this axis. The answer is the same on all ranks.
  static bool can_fill(const FieldState& field, const Reach& reach, int axis);
  /// The ghosts beyond the axis's walls, or across the seam of an x axis that no rank divides. With
  /// diagonals, all three axes must be added, in their order.
  void add_ghosts(const FieldState& field, const Reach& reach, int axis);
  /// The values on Dirichlet walls, which follow every write.
  void add_wall_values(const FieldState& field);

  /// Sets what belongs to `points`, on this thread, and nothing outside `limit`.
  void fill(const Box& points, const Box& limit) const;
  void fill(const Box& points) const;

 private:
  struct Layer {
    SetLayer set;
    WallLayer rule;
    Box room;       ///< the whole layer
    Index3 radius;  ///< the points this near to a part of it need that part
  };

  std::vector<Layer> layers_;
};

}  // namespace halocart::detail
