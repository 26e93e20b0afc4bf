#pragma once

#include <optional>
#include <vector>

#include "field/field_state.hpp"

namespace halocart::detail {

/// Moves doubles between a grid and the same cells on fewer ranks. Each merged block is on the
/// rank that had its lowest corner. All calls are collective over the first grid.
class Merger {
 public:
  /// `split` has some of the grid's cuts.
  Merger(GridState& grid, const Split& split);

  /// Nothing on the ranks that are left without a block; these pass null for `whole`.
  [[nodiscard]] const std::optional<Grid>& merged_grid() const { return merged_; }
  void collect(const FieldState& part, FieldState* whole);
  void deal_out(const FieldState* whole, FieldState& part);

 private:
  struct Member {
    int rank;
    Box box;  ///< within the merged block
    std::vector<double> values;
  };

  GridState& grid_;
  std::optional<Grid> merged_;
  int leader_;
  std::vector<double> mine_;
  std::vector<Member> members_;  ///< on the leader, which is one of them
  std::vector<MPI_Request> requests_;
};

}  // namespace halocart::detail
