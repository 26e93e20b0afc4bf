#pragma once

// Where the nodes of a network's levels lie.

#include <cstdint>
#include <vector>

#include "grid/grid_state.hpp"

namespace halocart::detail {

/// Names a node by the first of the grid's cells in it. Keys rise as those cells do in a file.
using NodeKey = std::int64_t;

class NodeKeys {
 public:
  explicit NodeKeys(const Index3& cells);
  [[nodiscard]] NodeKey of(Index i, Index j, Index k) const {
    return i | (j << y_shift_) | (k << z_shift_);
  }
  [[nodiscard]] Index3 cell(NodeKey key) const {
    return {key & ((Index{1} << y_shift_) - 1), (key & ((Index{1} << z_shift_) - 1)) >> y_shift_,
            key >> z_shift_};
  }

 private:
  unsigned y_shift_, z_shift_;
};

/// The cells of one level, and the ranks that hold their nodes.
class LevelCells {
 public:
  /// The finest.
  explicit LevelCells(const GridState& grid);
  /// Pairs the cells up, and leaves ranks out once they would have too few.
  void coarsen();

  [[nodiscard]] Index count() const { return Box{{}, geometry_.cells()}.count(); }
  /// Whether rank 0 holds all of them, on any split.
  [[nodiscard]] bool are_few() const;
  [[nodiscard]] Index own_count() const { return block_.count(); }
  /// The number of a node's cell among this rank's, or -1.
  [[nodiscard]] Index own_cell(NodeKey key) const;
  [[nodiscard]] int rank_of(NodeKey key) const;

 private:
  [[nodiscard]] Index3 cell_of(NodeKey key) const;

  NodeKeys keys_;
  Parts part_;
  Geometry geometry_;
  Box block_;
  std::array<std::vector<Index>, 3>
      of_finest_;  ///< along each axis, the cell of each of the grid's
  int depth_ = 0;
  int stride_ = 1;  ///< along each axis, one part in so many has cells
};

}  // namespace halocart::detail
