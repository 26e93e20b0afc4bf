#pragma once

#include <span>
#include <vector>

#include "stencil/plane_ring.hpp"
#include "stencil/time_tiles.hpp"

namespace halocart::detail {

/// What all tiles of some steps share.
struct StepBlock {
  int depth;
  const void* kernel;
  RunPlane run_plane;
  /// Bound to the fields, with the one that advances first.
  std::span<const Argument> arguments;
  std::span<const Slot> slots;
  PositionTable positions;
  /// For each `read` among the arguments. The first source is the block itself.
  std::span<const TiledInput> inputs;
  std::span<const std::vector<ValueSource>> sources;
};

/// One thread's way through a tile. A plane of each step is computed as soon as the planes of the
/// step before are there, so only the first step reads memory, and only the last writes it. Tiles
/// do not wait for each other: each computes the rim that it needs of its neighbours again.
class alignas(cache_line) Wavefront {
 public:
  /// Makes room for the tiles from `first` up to `last`. Not for inside a parallel region.
  void reserve(const StepBlock& block, const Pieces& tiles, Index first, Index last);
  void run(const StepBlock& block, const Box& tile);

 private:
  /// Returns the bytes that the rings need.
  Index lay_out(const StepBlock& block, const Box& tile);
  void load(const StepBlock& block, std::size_t input, Index front);
  void compute(const StepBlock& block, int level, Index front);
  void share_out_prefetches(const StepBlock& block, Index front);
  [[nodiscard]] PlaneRing& ring_of(std::size_t input, int level);

  Box tile_;
  Index lag_ = 0;  ///< of a step's plane behind that of the step before
  /// The inputs as they are loaded, then the steps between the first and the last.
  std::vector<PlaneRing> rings_;
  std::size_t inputs_ = 0;
  std::vector<std::vector<Prefetch>> prefetches_;  ///< by step
  std::vector<Slot> slots_;
  std::vector<Ring> wraps_;
  Buffer memory_;
};

}  // namespace halocart::detail
