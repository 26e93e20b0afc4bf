#pragma once

// Runs several tasks in one pass through memory: first their cores, in skewed tiles, and then their
// wedges, one task after the other.

#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include "stencil/plans.hpp"
#include "stencil/stage.hpp"

namespace halocart::detail {

/// A grid has one, which keeps its tasks' buffers for the next.
class Pass {
 public:
  /// `enlist` adds the tasks that `skew` was told of. Collective.
  void run(GridState& grid, const Skew& skew, const TilePlan& plan, Index rounds,
           FunctionRef<void()> enlist);

  // For Stage::enlist.
  /// The next task, which must be of this type. It may have served an earlier pass.
  template <class Kind>
  Kind& add() {
    Pool<Kind>& pool = grid_->workspace<Pool<Kind>>();
    if (std::exchange(pool.pass, grid_->passes) != grid_->passes) pool.used = 0;
    if (pool.used == pool.tasks.size()) pool.tasks.emplace_back();
    Kind& task = pool.tasks[pool.used++];
    tasks_.push_back(&task);
    return task;
  }
  /// Gives the tasks that follow the two fields' memory the other way round.
  void swap(FieldState& a, FieldState& b);
  [[nodiscard]] int threads() const { return plan_.slabs; }
  [[nodiscard]] PassPlan plan() const { return {rounds_, plan_.rows}; }

 private:
  template <class Kind>
  struct Pool {
    std::deque<Kind> tasks;
    std::size_t used = 0;
    std::int64_t pass = 0;
  };
  struct Swap {
    FieldState *a, *b;
    std::size_t before_task;
  };

  void undo_swaps() const;
  [[nodiscard]] Slab slab(Index n) const { return {block_, open_, plan_, n}; }
  void run_cores(Index thread) const;
  std::size_t rows_ahead(const Box& tile, std::size_t task, std::span<Prefetch> lists) const;
  void run_wedges(Task& task, const Index3& lag) const;

  GridState* grid_ = nullptr;
  const Skew* skew_ = nullptr;
  TilePlan plan_;
  Index rounds_ = 0;
  Index3 block_{};
  OpenSides open_{};
  std::vector<Task*> tasks_;
  std::vector<Swap> swaps_;
};

/// Whether the tiles must keep away from the ends of this axis. Those along x take whole rows, and
/// so can fill a seam's ghosts themselves.
bool has_wedges(const Geometry& geometry, int axis);

}  // namespace halocart::detail
