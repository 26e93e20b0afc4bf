#pragma once

#include <optional>
#include <vector>

#include "field/redistribution.hpp"

namespace halocart::detail {

/// Moves values between a grid and the same cells on fewer ranks. Each merged block is on the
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
  std::optional<Grid> merged_;
  std::vector<Move> to_leader_;
  std::vector<Move> from_leader_;
  std::vector<std::byte> buffer_;
};

}  // namespace halocart::detail
