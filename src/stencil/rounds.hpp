#pragma once

// Runs the rounds of a Program, window by window, and chooses which of their stages share a pass.

#include <cstdint>
#include <span>
#include <vector>

#include "stencil/stage.hpp"

namespace halocart::detail {

/// It keeps its lists from run to run, and so allocates only at first.
class Rounds {
 public:
  /// Collective.
  void run(GridState& grid, std::span<Stage* const> stages, std::int64_t first, std::int64_t count);
  /// How many rounds make the best pass; 1 where tiles would not pay.
  std::int64_t best_depth(GridState& grid, std::span<Stage* const> stages);

 private:
  /// A stage in one round.
  struct Item {
    Stage* stage;
    std::int64_t round;
    int turn;
  };
  using Items = std::span<const Item>;

  void run_window(GridState& grid, bool may_tile);
  /// Runs items that can all be tiled.
  void run_stretch(GridState& grid, Items items);
  [[nodiscard]] bool may_pay(const GridState& grid, std::span<Stage* const> stages);
  /// How many rounds of the items make the best pass, or 0 where none pays.
  std::int64_t choose_depth(const GridState& grid, Items items);
  [[nodiscard]] TilePlan plan(const GridState& grid) const;

  std::vector<Item> window_;
  Footprints footprints_;
};

}  // namespace halocart::detail
