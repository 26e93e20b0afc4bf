#include "stencil/pass.hpp"

#include "base/execution.hpp"

namespace halocart::detail {

bool has_wedges(const Geometry& geometry, int axis) {
  return axis == 0 ? geometry.split.divides(0) : geometry.is_open(axis);
}

void Pass::swap(FieldState& a, FieldState& b) {
  std::swap(a.storage, b.storage);
  swaps_.push_back({&a, &b, tasks_.size()});
}

void Pass::undo_swaps() const {
  std::for_each(swaps_.rbegin(), swaps_.rend(),
                [](const Swap& swap) { std::swap(swap.a->storage, swap.b->storage); });
}

void Pass::run(GridState& grid, const Skew& skew, const TilePlan& plan, Index rounds,
               FunctionRef<void()> enlist) {
  const ProfiledRegion region("halocart time tiles");
  const Geometry& geometry = grid.geometry;
  const Box cells = geometry.split.block(grid.part);
  grid_ = &grid;
  skew_ = &skew;
  block_ = cells.extents();
  plan_ = plan;
  rounds_ = rounds;
  // No task may reach across a whole slab.
  plan_.slabs = static_cast<int>(std::clamp<Index>(
      block_[plan.slab_axis] / (skew.radius()[plan.slab_axis] + 1), 1, host_threads()));
  for (int axis = 0; axis < 3; ++axis) {
    const GridAxis& along = geometry.axes[axis];
    const bool open = has_wedges(geometry, axis);
    open_[axis] = {open && (along.periodic() || cells.lower[axis] > 0),
                   open && (along.periodic() || cells.upper[axis] < along.cells())};
  }
  tasks_.clear();
  swaps_.clear();
  ++grid.passes;
  try {
    enlist();
  } catch (...) {
    undo_swaps();
    throw;
  }
  undo_swaps();

  run_tasks("halocart tiles", plan_.slabs, [&](Index thread) { run_cores(thread); });
  auto swap = swaps_.begin();
  for (std::size_t n = 0; n < tasks_.size(); ++n) {
    for (; swap != swaps_.end() && swap->before_task == n; ++swap) {
      std::swap(swap->a->storage, swap->b->storage);
      swap->a->walled = swap->b->walled = {};
    }
    run_wedges(*tasks_[n], skew.lags()[n]);
  }
}

void Pass::run_cores(Index thread) const {
  const Slab mine = slab(thread);
  const Index3& longest = skew_->longest_lag();
  std::array<Prefetch, 64> ahead;
  // A wall's own values lie one past the last cell.
  for (Index j = mine.cells.lower[1]; j <= mine.cells.upper[1] + longest[1]; j += plan_.rows) {
    for (Index k = mine.cells.lower[2]; k <= mine.cells.upper[2] + longest[2]; k += plan_.planes) {
      const Box tile{{mine.frame.lower[0], j, k},
                     {mine.frame.upper[0], j + plan_.rows, k + plan_.planes}};
      for (std::size_t n = 0; n < tasks_.size(); ++n) {
        const Index3& lag = skew_->lags()[n];
        const Box box = intersect(relative_to(tile, {0, lag[1], lag[2]}), mine.core(lag));
        if (box.empty()) continue;
        tasks_[n]->fill_ghosts(box, mine.frame);
        tasks_[n]->run(box, thread, std::span(ahead).first(rows_ahead(tile, n, ahead)));
      }
    }
  }
}

/// Only a tile's first tasks would wait for memory. So all take a share in fetching the next tile.
std::size_t Pass::rows_ahead(const Box& tile, std::size_t task, std::span<Prefetch> lists) const {
  const std::span<const Index> work = skew_->work();
  std::size_t count = 0;
  if (work[task] == work[task + 1] || plan_.planes > 1) return 0;
  for (const Skew::Array& array : skew_->arrays()) {
    const FieldState& field = *static_cast<const FieldState*>(array.key);
    const Index k = tile.upper[2] + array.lead[2];
    const Box all = intersect({{0, tile.lower[1] - skew_->longest_lag()[1], k},
                               {block_[0], tile.upper[1] + array.lead[1], k + 1}},
                              field.layout.own);
    if (all.empty() || array.bytes == 0) continue;
    const Index first = all.extent(1) * work[task] / work.back();
    const Index last = all.extent(1) * work[task + 1] / work.back();
    const Strides& strides = field.layout.strides;
    for (int c = 0; c < field.options.components && count < lists.size(); ++c) {
      lists[count++] = {
          field.address({0, all.lower[1] + first, k}) + c * strides[3] * field.value_bytes,
          strides[1] * field.value_bytes, ceil_div((block_[0] + 1) * field.value_bytes, cache_line),
          last - first};
    }
  }
  return count;
}

void Pass::run_wedges(Task& task, const Index3& lag) const {
  task.begin_wedges();
  // Each thread fills the ghosts in its own slab, also those that the slabs beside it read.
  run_tasks("halocart walls", plan_.slabs, [&](Index thread) {
    for (Index n = std::max<Index>(thread - 1, 0); n <= thread + 1 && n < plan_.slabs; ++n) {
      for (const Box& box : slab(n).wedges(lag)) task.fill_ghosts(box, slab(thread).frame);
    }
  });
  run_tasks("halocart wedges", plan_.slabs, [&](Index thread) {
    for (const Box& box : slab(thread).wedges(lag)) task.run(box, thread, {});
  });
  task.finish();
}

}  // namespace halocart::detail
