#pragma once

#include <memory>

#include "solver/courier.hpp"

namespace halocart::detail {

/// A coarse level of a problem whose coefficients vary, with all coarser ones. All calls are
/// collective.
class Network {
 public:
  /// `place(node)` is where a fine node has its number in an array. `cells` are the fine level's.
  /// `last_twice` counts the cells of the last level that is visited twice, or else of the finest.
  Network(const GridState& grid, const Nodes& fine, FunctionRef<std::int32_t(std::int32_t)> place,
          LevelCells cells, Index last_twice);

  /// Adds the error that this level finds for a residual to a solution, both of the finer level.
  /// The residual is an integral over each node.
  void correct(const double* residual, double* solution);

 private:
  void store(const GridState& grid, const Graph& graph);
  void cycle(bool from_zero);

  Index count_ = 0;  ///< of this rank's nodes
  /// The places of each node's children in the finer level's arrays, or the complements of those in
  /// `guests_`.
  Table<std::int32_t> first_child_, children_;
  Courier guests_;
  bool is_visited_twice_ = false;

  /// The numbers of other ranks' nodes follow this rank's own in `solution_` and `scratch_`.
  Table<std::int32_t> first_edge_, others_;
  Table<double> weights_, grounds_, inverse_diagonal_;
  Courier ghosts_;
  Buffer rhs_, solution_, scratch_;

  Table<double> inverse_;  ///< of the last level's matrix
  std::unique_ptr<Network> next_;
};

}  // namespace halocart::detail
