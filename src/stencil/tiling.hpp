#pragma once

// How a box of points is cut up for the cache, for threads and for overlap.

#include <array>

#include "base/boxes.hpp"
#include "geometry/coverage.hpp"

namespace halocart::detail {

/// Rows are cut only where a few of them would fill the cache; cutting short ones costs a third.
inline constexpr Index longest_row = 2048;

/// The rows that a tile is expected to need. `bytes_per_point` is what must stay in the cache for
/// each point of a tile's plane, and `planes` is how many of them the stencil reads.
Index rows_in_cache(Index row_length, Index bytes_per_point, Index planes);

/// Tiles of up to so many whole rows, each to be walked along z. Where the box allows, every thread
/// gets as many tiles.
Pieces cache_tiles(const Box& box, Index rows, int threads);

/// A box in parts that do not overlap. Any of them may be empty.
struct InteriorAndRim {
  Box interior;
  std::array<Box, 6> rim;
};

/// The rim of `box` is what lies within `widths` of the sides of `block`. Along x it is widened to
/// multiples of `chunk`: a thinner one would load as many cache lines, and not vectorise.
InteriorAndRim separate_rim(const Box& box, const Box& block, const Widths& widths, int chunk);

}  // namespace halocart::detail
