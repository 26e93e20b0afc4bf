#pragma once

// Runs the rounds of a Program, window by window, and chooses which of their stages share a pass.

#include <cstdint>
#include <span>
#include <vector>

#include "stencil/plans.hpp"
#include "stencil/stage.hpp"

namespace halocart::detail {

/// It keeps its lists from run to run, and so allocates only at first.
class Rounds {
 public:
  /// What the stages do with fields and probes, which limits most callbacks.
  using Used = std::span<const Usage>;

  /// Collective.
  void run(GridState& grid, std::span<Stage* const> stages, std::int64_t first, std::int64_t count,
           Used used = {});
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

  void run_window(GridState& grid, bool may_tile, Used used);
  /// Runs items that can all be tiled.
  void run_stretch(GridState& grid, Items items);
  /// Runs the first of them that make one pass, or some sweeps, and returns those.
  Items run_part(GridState& grid, Items items, const PassPlan& chosen);
  /// Null where nothing is measured. Runs of very different lengths have tuners of their own.
  Tuner<PassPlan>* tuner_for(GridState& grid, Items items);

  static Index rounds_in(Items items) { return items.back().round - items[0].round + 1; }
  /// The first of the even parts of up to so many rounds, so that the last is not too shallow to
  /// pay.
  static Items first_rounds(Items items, Index most);
  void describe(Items items);
  PassPlan expected_plan(const GridState& grid, Items items, Index depth);
  [[nodiscard]] bool may_pay(const GridState& grid, std::span<Stage* const> stages);
  /// How many rounds of the items make the best pass, or 0 where none pays.
  std::int64_t choose_depth(const GridState& grid, Items items);
  [[nodiscard]] TilePlan plan(const GridState& grid, Index rows = 0) const;

  std::vector<Item> window_;
  Footprints footprints_;
  std::vector<std::uint64_t> keys_;  ///< of the kernels that `tuner_for` was last given
};

}  // namespace halocart::detail
