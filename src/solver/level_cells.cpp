#include "solver/level_cells.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/boxes.hpp"
#include "solver/coarsening.hpp"

namespace halocart::detail {

NodeKeys::NodeKeys(const Index3& cells)
    : y_shift_(static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(cells[0])))),
      z_shift_(y_shift_ +
               static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(cells[1])))) {}

LevelCells::LevelCells(const GridState& grid)
    : keys_(grid.geometry.cells()),
      part_(grid.part),
      geometry_(grid.geometry),
      block_(geometry_.split.block(part_)) {
  for (int axis = 0; axis < 3; ++axis) {
    of_finest_[axis].resize(geometry_.axes[axis].cells());
    std::iota(of_finest_[axis].begin(), of_finest_[axis].end(), 0);
  }
}

void LevelCells::coarsen() {
  if (count() == 1) return;
  const Groups groups = pair_up(geometry_.axes, depth_++);
  geometry_ = coarsened(geometry_, groups);
  const Parts parts = geometry_.split.parts();
  const auto busy_ranks = [&] {
    return ceil_div(parts[0], stride_) * ceil_div(parts[1], stride_) * ceil_div(parts[2], stride_);
  };
  while (busy_ranks() > 1 && count() < fewest_cells * busy_ranks()) stride_ *= 2;
  std::array<std::vector<Index>, 3> cuts;
  for (int axis = 0; axis < 3; ++axis) {
    for (Index& cell : of_finest_[axis])
      cell = std::ranges::upper_bound(groups[axis], cell) - groups[axis].begin() - 1;
    for (int p = 0; p <= parts[axis]; ++p)
      cuts[axis].push_back(
          geometry_.split.cuts(axis)[std::min<Index>(round_up(p, stride_), parts[axis])]);
  }
  geometry_.split = Split(std::move(cuts));
  block_ = geometry_.split.block(part_);
}

bool LevelCells::are_few() const { return count() < 2 * fewest_cells; }

Index3 LevelCells::cell_of(NodeKey key) const {
  const auto [i, j, k] = keys_.cell(key);
  return {of_finest_[0][i], of_finest_[1][j], of_finest_[2][k]};
}

Index LevelCells::own_cell(NodeKey key) const {
  const Index3 cell = cell_of(key);
  Index number = 0;
  for (int axis = 2; axis >= 0; --axis) {
    if (cell[axis] < block_.lower[axis] || cell[axis] >= block_.upper[axis]) return -1;
    number = number * block_.extent(axis) + cell[axis] - block_.lower[axis];
  }
  return number;
}

int LevelCells::rank_of(NodeKey key) const {
  return geometry_.split.rank_of(geometry_.split.part_of(cell_of(key)));
}

}  // namespace halocart::detail
