#pragma once

#include <vector>

#include <halocart/stencil/sweep.hpp>

#include "base/boxes.hpp"
#include "field/wall_layer.hpp"

namespace halocart::detail {

/// Where some values of a field are: in its block, or in a message. Indices are local.
struct ValueSource {
  Box box;
  const std::byte* first;
  Strides strides;
};

/// The last few z planes of one field at one step, around one tile, with their ghosts beyond walls.
/// It stays in the cache while a wavefront moves along z. Indices are the block's local ones.
class PlaneRing {
 public:
  /// It is to hold `wanted` as far as that is within the walls, `planes` at a time, for a kernel
  /// that reads up to `radius` away. Returns the bytes that it needs.
  Index lay_out(const FieldState& field, const Box& wanted, const Index3& radius, Index planes);
  /// `memory` starts on a cache line.
  void place(std::byte* memory) { memory_ = memory; }

  /// Its values, without the ghosts beyond walls.
  [[nodiscard]] const Box& region() const { return region_; }
  [[nodiscard]] Box plane(Index k) const { return with_range(region_, 2, k, k + 1); }
  [[nodiscard]] bool has_values_at(Index k) const {
    return k >= region_.lower[2] && k < region_.upper[2];
  }

  /// Lets a kernel at plane `k` use the ring.
  void bind(Index k, Slot& slot, Ring& ring) const;
  void load(Index k, std::span<const ValueSource> sources) const;
  /// To be called for each k in turn, after that plane has its values, if it has any. It fills the
  /// ghosts that can be known by then, and where the plane is `written` the values on walls too.
  void complete(Index k, bool written) const;

 private:
  /// One layer of one component.
  struct Wall {
    WallLayer layer;
    Box points;  ///< of an x or y wall, in any plane
    int axis;
    Index component;
    Index to_mirror;  ///< along the axis
  };

  void plan_walls(int axis, const Box& across, bool on_wall);
  /// The address of index (0, 0) in a plane.
  [[nodiscard]] std::byte* origin_of(Index k) const;
  void set(const Wall& wall, Index k) const;

  const FieldState* field_ = nullptr;
  SetLayer set_layer_ = nullptr;
  Box region_;
  Box allocated_;
  Index3 radius_{};
  Index planes_ = 1;
  Strides strides_{};
  Index origin_ = 0;  ///< values before index (0, 0) in the first plane
  std::byte* memory_ = nullptr;
  // In the order in which they are set.
  std::vector<Wall> on_walls_;
  std::vector<Wall> ghosts_;
};

}  // namespace halocart::detail
