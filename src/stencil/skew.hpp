#pragma once

// The plan of a pass: how far each task follows behind the first, and which tiles pay. It needs no
// MPI or Kokkos, and uses only global sizes, so every rank makes the same plan without a message.

#include <array>
#include <span>
#include <vector>

#include "base/boxes.hpp"

namespace halocart::detail {

/// The tasks of a pass, by what they read and write. A task's *lag* is how many points it stays
/// behind a tile's front along each axis, and away from a neighbour. It is the least with which
/// every value is written before it is read, and read before it is overwritten.
class Skew {
 public:
  /// One task's use of the memory of one field.
  struct Access {
    const void* array;
    Index3 radius{};
    bool reads = true;
    bool writes = false;
    Index bytes = 0;  ///< for each point of the block; 0 for a task that uses few points
  };
  struct Array {
    const void* key;
    Index3 written{};  ///< the lag of its last writer
    Index3 free{};     ///< the least lag of its next writer
    Index3 lead{};     ///< how far its first reader reaches ahead of a tile's front
    Index bytes = 0;
    bool is_written = false;
  };

  void clear();
  void add_task(std::span<const Access> accesses);

  [[nodiscard]] std::span<const Index3> lags() const { return lags_; }
  [[nodiscard]] std::span<const Array> arrays() const { return arrays_; }
  [[nodiscard]] const Index3& longest_lag() const { return longest_lag_; }
  [[nodiscard]] const Index3& radius() const { return radius_; }
  /// The bytes of a point in all arrays.
  [[nodiscard]] Index point_bytes() const;
  /// The bytes that a point moves to and from memory, in one pass and in a sweep for each task.
  [[nodiscard]] Index traffic_in_pass() const;
  [[nodiscard]] Index traffic_in_sweeps() const { return work_.back(); }
  /// The latter before each task, and after the last.
  [[nodiscard]] std::span<const Index> work() const { return work_; }

 private:
  std::vector<Index3> lags_;
  std::vector<Array> arrays_;
  Index3 longest_lag_{};
  Index3 radius_{};
  std::vector<Index> work_{0};
};

/// By axis and side: whether a box borders on another that has its own worker, or on a seam.
using OpenSides = std::array<std::array<bool, 2>, 3>;

struct TilePlan {
  int slab_axis = 2;  ///< along which a block is cut into a slab for each thread
  int slabs = 1;
  Index rows = 0;
  Index planes = 0;
  double cost = 1;  ///< the expected traffic to and from memory, over that of sweeps
};

/// `open` says along which axes blocks have a neighbour, and `tile_bytes` is what a thread can keep
/// in the cache. With `rows` above 0, a tile has so many.
TilePlan plan_tiles(const Skew& skew, const Index3& block, const std::array<bool, 3>& open,
                    int threads, Index tile_bytes, Index rows = 0);

/// One thread's part of a block.
struct Slab {
  Box cells;
  Box frame;  ///< `cells`, and where they end at the block's side, all ghosts beyond
  OpenSides open;

  /// The `n`-th slab of a block that has these cells and sides.
  Slab(const Index3& block, const OpenSides& sides, const TilePlan& plan, Index n);

  /// Where a task with this lag can run before anything is exchanged.
  [[nodiscard]] Box core(const Index3& lag) const;
  /// The rest of the frame. Any of the boxes may be empty.
  [[nodiscard]] std::array<Box, 6> wedges(const Index3& lag) const {
    return around(core(lag), frame);
  }
};

}  // namespace halocart::detail
