#pragma once

// Whether and how `advance` takes several steps at once. All ranks come to the same plan.

#include <span>
#include <vector>

#include "base/boxes.hpp"
#include "geometry/geometry.hpp"

namespace halocart::detail {

/// A field that the kernel reads.
struct TiledInput {
  Index3 radius;  ///< 0 on an axis without ghost storage
  Index point_bytes;
};

struct TimeTileProblem {
  Index3 block;  ///< the largest
  /// The axes on which a block continues, in another or across a periodic seam, and how many layers
  /// from there are at hand.
  std::array<bool, 3> open;
  Index margin;
  std::vector<TiledInput> inputs;  ///< the first is the one that advances
  int threads;
  Index cache_bytes;  ///< that one thread has to itself
};

struct TimeTiles {
  int depth = 1;  ///< the steps at once; 1 where tiling cannot pay
  Index3 size{};  ///< of a tile, at most
};

/// The layers beyond a tile that `depth` steps read of input `n`.
Index3 reach_of_steps(std::span<const TiledInput> inputs, std::size_t n, int depth);

/// `wanted` overrides the choice where it is not 0, as far as the margin allows.
TimeTiles plan_time_tiles(const TimeTileProblem& problem, const TimeTiles& wanted);

}  // namespace halocart::detail
