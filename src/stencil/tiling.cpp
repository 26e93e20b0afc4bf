#include "stencil/tiling.hpp"

#include <numeric>

#include "base/tuning.hpp"

namespace halocart::detail {
namespace {

/// Fewer rows than this load too many of their neighbours twice, and more gain nothing.
constexpr Index fewest_rows = 24;
constexpr Index most_rows = 64;

}  // namespace

Pieces cache_tiles(const Box& box, Index bytes_per_point, int threads) {
  if (box.empty()) return {box, {}};
  const auto [nx, ny, nz] = box.extents();
  const Index row = std::min(nx, longest_row);
  const Index fitting = private_cache_bytes() / 2 / (row * std::max<Index>(bytes_per_point, 1));
  const Index columns = ceil_div(nx, row);
  Index strips = ceil_div(ny, tuning().tile_rows > 0 ? tuning().tile_rows
                                                     : std::clamp(fitting, fewest_rows, most_rows));
  Index slabs = threads / std::gcd<Index>(threads, columns * strips);
  if (nz < 4 * slabs) {  // too flat to share out along z
    strips = std::min(round_up(strips, threads), ny);
    slabs = std::min(ceil_div(threads, columns * strips), nz);
  }
  return {box, {row, ceil_div(ny, strips), ceil_div(nz, slabs)}};
}

InteriorAndRim separate_rim(const Box& box, const Box& block, const Widths& widths, int chunk) {
  Box interior;
  for (int axis = 0; axis < 3; ++axis) {
    const Index unit = axis == 0 ? chunk : 1;
    const auto [below, above] = widths[axis];
    const Index to = box.upper[axis];
    const Index lower = std::clamp(round_up(block.lower[axis] + below, unit), box.lower[axis], to);
    interior.lower[axis] = lower;
    interior.upper[axis] =
        above == 0 ? to : std::clamp((block.upper[axis] - above) / unit * unit, lower, to);
  }
  return {interior, around(interior, box)};
}

}  // namespace halocart::detail
