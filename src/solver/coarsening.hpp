#pragma once

// The plan of the multigrid levels. Their cells follow from the global faces alone, so the split
// only decides who computes them.

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "geometry/geometry.hpp"

namespace halocart::detail {

/// A smaller block spends more time on messages than on its cells.
inline constexpr Index fewest_cells = 1024;

/// By axis and side: whether the wall is a Dirichlet one. Never so on a periodic axis.
using FixedWalls = std::array<std::array<bool, 2>, 3>;

/// Along each axis, the first fine cell of every coarse one, and then the count of fine ones.
using Groups = std::array<std::vector<Index>, 3>;

/// Pairs neighbouring cells up, but only the narrowest of the grid: a point smoother smooths only
/// along the axes on which a cell is narrow. The grid must have more than one cell.
Groups pair_up(const Axes& axes, int depth);

/// A coarse cell is in the block that has its first fine cell. One thinner than 2 may be left
/// empty.
Geometry coarsened(const Geometry& fine, const Groups& groups);

/// Some of the cuts, where blocks are too thin to coarsen or too small to be worth their messages.
std::optional<Split> merged(const Split& split);

/// One entry of the linear interpolation along an axis, from coarse centres to fine ones. Across a
/// periodic seam, `coarse` is not wrapped.
struct Link {
  Index fine;
  Index coarse;
  double weight;
};
/// For the fine cells from `first` up to `last`, which may lie beyond a periodic axis's ends.
std::vector<Link> links(const GridAxis& fine, const GridAxis& coarse,
                        const std::vector<Index>& starts, const std::array<bool, 2>& fixed,
                        Index first, Index last);

}  // namespace halocart::detail
