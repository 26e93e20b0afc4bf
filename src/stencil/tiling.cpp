#include "stencil/tiling.hpp"

#include <numeric>

#include "base/caches.hpp"

namespace halocart::detail {
namespace {

/// More rows than this gain nothing, and few load too many of their neighbours twice. For a stencil
/// of few planes that costs more than to overflow into the last cache level.
constexpr Index most_rows = 64;
Index fewest_rows(Index planes) { return planes <= 3 ? 48 : 16; }

}  // namespace

Index rows_in_cache(Index row_length, Index bytes_per_point, Index planes) {
  const Index row_bytes = std::max<Index>(std::min(row_length, longest_row) * bytes_per_point, 1);
  return std::clamp(caches().private_bytes / 2 / row_bytes, fewest_rows(planes), most_rows);
}

Pieces cache_tiles(const Box& box, Index rows, int threads) {
  if (box.empty()) return {box, {}};
  const auto [nx, ny, nz] = box.extents();
  const Index row = std::min(nx, longest_row);
  const Index columns = ceil_div(nx, row);
  Index strips = ceil_div(ny, rows);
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
