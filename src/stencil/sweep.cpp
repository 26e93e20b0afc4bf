#include <algorithm>
#include <thread>

#include <halocart/field/field_core.hpp>
#include <halocart/stencil/streaming.hpp>
#include <halocart/stencil/sweep.hpp>

#include "base/tuning.hpp"
#include "field/deposits.hpp"
#include "field/halo_update.hpp"
#include "geometry/staggering.hpp"
#include "stencil/binding.hpp"
#include "stencil/tiling.hpp"
#include "stencil/validation.hpp"
#include "stencil/workspace.hpp"

namespace halocart::detail {

namespace {

/// Terms at a time: on a CPU they stay in the cache, and on a GPU they fill it with threads.
Index terms_at_once() { return fields_on_gpu() ? Index{1} << 21U : 4096; }
/// Fewer points than this are done sooner than threads wake.
constexpr Index fewest_threaded_points = 4096;

/// The ghosts of `field` that a kernel with this shape reads, at the points of `box`.
Reach reach_of(const FieldState& field, const Shape& shape, const Box& box) {
  Reach reach{.diagonals = shape.diagonals};
  const Box values = field.domain();
  for (int axis = 0; axis < 3; ++axis) {
    reach.widths[axis] = {std::max(-shape.lower[axis], 0), std::max(shape.upper[axis], 0)};
    reach.overhang[axis] = box.upper[axis] > values.upper[axis];
    reach.diagonals = reach.diagonals || reach.overhang[axis];
  }
  return reach;
}

class Sweep {
 public:
  Sweep(std::string_view label, const Box* box, std::span<const Argument> arguments,
        const CompiledKernel& kernel, Index steps)
      : arguments_(arguments),
        kernel_(kernel),
        domain_(validate_sweep(label, box, arguments)),
        grid_(domain_.grid),
        work_(SweepWorkspace::of(grid_)),
        box_(box != nullptr ? *box : domain_.domain()),
        points_(relative_to(intersect(box_, domain_.layout.block), domain_.layout.block.lower)),
        checks_(label, arguments, kernel, grid_, box_, points_, steps),
        halos_(grid_),
        positions_(device_positions(domain_)),
        reductions_(std::ranges::count_if(arguments, is_reduction, &Argument::role)),
        threads_(fields_on_device() || points_.count() < fewest_threaded_points ? 1
                                                                                : host_threads()),
        model_{label, kernel.object, work_.slots.data(), &positions_, {}, false} {
    bind_fields(arguments, kernel, points_, work_.slots);
    weigh_fields();
    or_abort([&] {
      prepare_checkers();
      if (reductions_ > 0) prepare_reducers();
    });
  }

  void run() {
    ask_for_ghosts();
    halos_.start();
    const auto [interior, rim] =
        separate_rim(points_, domain_.layout.own, waiting(), kernel_.chunk);
    traverse(interior);
    halos_.finish();
    for (const Box& part : rim) traverse(part);

    for (const Argument& argument : arguments_) {
      if (is_written(argument.role))
        after_overwrite(*argument.field, argument.role == Role::write && box_ == domain_.domain());
    }
    const auto checkers = std::span(work_.checkers).first(threads_);
    checks_.conclude(std::ranges::max_element(checkers, {}, [](const Checker& checker) {
                       return !checker.slip.empty();
                     })->slip);
    if (reductions_ > 0) deliver_reductions();
  }

 private:
  void weigh_fields() {
    Index point_bytes = 0;
    for (const Argument& argument : arguments_) {
      if (argument.field == nullptr) continue;
      point_bytes += argument.field->point_bytes();
      const int planes = argument.shape.upper[2] - argument.shape.lower[2] + 1;
      cached_bytes_per_point_ += Index{planes} * argument.field->point_bytes();
    }
    // By the largest block, so that all ranks take the same path.
    const Box most = intersect({{}, box_.extents()}, {{}, grid_.geometry.split.largest()});
    model_.from_memory = most.count() * point_bytes > grid_.thresholds.cache_bytes;
  }

  void ask_for_ghosts() {
    RowEnds& row_ends = work_.row_ends;
    row_ends.clear();
    const bool whole_rows = !fields_on_device() && box_.extent(0) == domain_.domain().extent(0);
    for (const Argument& argument : arguments_) {
      if (argument.role != Role::read) continue;
      Reach reach = reach_of(*argument.field, argument.shape, box_);
      if (has_offsets(argument.shape) || reach.diagonals) note_copies(*argument.field);
      const bool reads_corners = std::ranges::any_of(arguments_, [&](const Argument& other) {
        return other.field == argument.field && other.shape.diagonals;
      });
      if (whole_rows && model_.from_memory && !reach.diagonals && !reads_corners &&
          row_ends.take(*argument.field, argument.shape))
        reach.widths[0] = {0, 0};
      halos_.need(*argument.field, reach);
    }
  }

  void prepare_checkers() {
    if (std::ssize(work_.checkers) < threads_) work_.checkers.resize(threads_);
    for (Checker& checker : std::span(work_.checkers).first(threads_)) {
      checker.slip.clear();
      if (checks_.guarded().empty()) continue;
      guarded_at_once_ = checker.guarded.prepare(arguments_, kernel_, checks_.guarded().count());
    }
  }

  void prepare_reducers() {
    std::vector<Reducer>& reducers = work_.reducers;
    if (std::ssize(reducers) < threads_) reducers.resize(threads_);
    for (int thread = 0; thread < threads_; ++thread) {
      reducers[thread].terms.reserve("halocart terms", reductions_ * terms_at_once() * 8);
      reducers[thread].slots.reserve(arguments_.size());
      reducers[thread].totals.reset(arguments_, box_.extents());
    }
    if (fields_on_device()) work_.on_device.reset(arguments_, box_.extents());
  }

  void deliver_reductions() {
    std::vector<Reducer>& reducers = work_.reducers;
    for (int thread = 1; thread < threads_; ++thread)
      reducers[0].totals.merge(reducers[thread].totals);
    if (fields_on_device()) work_.on_device.add_to(reducers[0].totals);
    reducers[0].totals.deliver(grid_.graph);
  }

  /// The layers that read ghosts from other ranks, which are still on their way.
  [[nodiscard]] Widths waiting() const {
    Widths widths = halos_.waiting();
    for (int axis = 0; axis < 3; ++axis) {
      for (int side = 0; side < 2; ++side) {
        if (!domain_.layout.at_neighbour[axis][side]) widths[axis][side] = 0;
      }
    }
    return widths;
  }

  void traverse(const Box& box) {
    if (box.empty()) return;
    if (fields_on_device()) return visit(box, 0);
    const int threads = box.count() < fewest_threaded_points ? 1 : threads_;
    const Pieces tiles = cache_tiles(box, cached_bytes_per_point_, threads);
    const std::thread::id caller = std::this_thread::get_id();
    const auto take_share = [&](Index thread) {
      for (Index n = tiles.count() * thread / threads; n < tiles.count() * (thread + 1) / threads;
           ++n) {
        // Most MPIs move a large message only inside a call.
        if (std::this_thread::get_id() == caller) halos_.poll();
        visit_tile(tiles[n], thread);
      }
      if (model_.from_memory) end_streaming();
    };
    // A launch takes a hundredth of a small block's step. For one thread only a profiler needs it.
    threads == 1 && !profiled_.shown() ? take_share(0)
                                       : run_tasks(model_.label, threads, take_share);
  }

  void visit_tile(const Box& box, Index thread) const {
    if (!model_.from_memory) return visit(box, thread);
    std::array<Prefetch, std::size_t{3} * max_arguments> ahead;
    for (Index k = box.lower[2]; k < box.upper[2]; ++k) {
      const Box rows = with_range(box, 2, k, k + 1);
      work_.row_ends.fill(rows);
      visit(rows, thread,
            {ahead.data(), k + 1 < box.upper[2] ? beside_chunks(rows, ahead.data()) : 0});
    }
  }

  /// What the next plane uses outside the chunks of its rows, which fetch only each other: the rows
  /// on both sides of the tile, and the rest of each row. Returns the count of lists.
  std::size_t beside_chunks(const Box& rows, Prefetch* lists) const {
    std::size_t count = 0;
    for (const Argument& argument : arguments_) {
      if (argument.field == nullptr || argument.field->layout.collapsed[1]) continue;
      const FieldState& field = *argument.field;
      const auto add = [&](const Box& box, Index k) {
        if (box.empty()) return;
        lists[count++] = {field.address({box.lower[0], box.lower[1], k}),
                          field.layout.strides[1] * field.value_bytes,
                          ceil_div(box.extent(0) * field.value_bytes, cache_line), box.extent(1)};
      };
      const auto& [lower, upper, diagonals] = argument.shape;
      const Index k = rows.upper[2] + (diagonals ? upper[2] : 0);
      add(with_range(rows, 1, rows.lower[1] + lower[1], rows.lower[1]), k);
      add(with_range(rows, 1, rows.upper[1], rows.upper[1] + upper[1]), k);
      add(with_range(rows, 0, rows.upper[0] / kernel_.chunk * kernel_.chunk,
                     rows.upper[0] + upper[0]),
          rows.upper[2] + upper[2]);
    }
    return count;
  }

  void visit(const Box& box, Index thread, std::span<const Prefetch> ahead = {}) const {
    const Box guarded = intersect(box, checks_.guarded());
    if (guarded.empty()) return run_kernel(box, thread, false, ahead);
    const Pieces pieces = Pieces::of_at_most(guarded, guarded_at_once_);
    for (Index n = 0; n < pieces.count(); ++n) run_kernel(pieces[n], thread, true, {});
    for (const Box& part : around(guarded, box)) {
      if (!part.empty()) run_kernel(part, thread, false, {});
    }
  }

  void run_kernel(const Box& box, Index thread, bool guarded,
                  std::span<const Prefetch> ahead) const {
    Checker& checker = work_.checkers[thread];
    Tile tile = model_;
    tile.box = box;
    const auto run_tile = [&] {
      if (!checker.slip.empty()) return;
      if (!guarded) return kernel_.run(tile);
      checker.slip = checker.guarded.run(tile);
    };
    if (reductions_ == 0) tile.ahead = ahead;
    if (reductions_ == 0) return run_tile();

    Reducer& reducer = work_.reducers[thread];
    std::vector<Slot>& slots = reducer.slots;
    slots.assign(tile.slots, tile.slots + arguments_.size());
    tile.slots = slots.data();
    const Pieces pieces = Pieces::of_at_most(box, terms_at_once());
    for (Index piece = 0; piece < pieces.count(); ++piece) {
      tile.box = pieces[piece];
      const Strides dense = dense_strides(tile.box.extents());
      const Index bytes = dense[3] * 8;
      for_each_reduction([&](std::size_t n, Index number) {
        slots[n].base = reducer.terms.data() + number * bytes;
        slots[n].bias = -offset_of(tile.box.lower, dense);
        slots[n].steps.y = dense[1];
        slots[n].steps.z = dense[2];
      });
      run_tile();

      const Box within_box =
          relative_to(tile.box, relative_to(box_.lower, domain_.layout.block.lower));
      for_each_reduction([&](std::size_t n, Index number) {
        std::byte* terms = reducer.terms.data() + number * bytes;
        fields_on_device() ? work_.on_device.add(n, terms, within_box)
                           : reducer.totals.add(n, terms, within_box);
      });
    }
  }

  /// Calls `function` with each one's place among the arguments, and among the reductions.
  template <class Function>
  void for_each_reduction(const Function& function) const {
    Index number = 0;
    for (std::size_t n = 0; n < arguments_.size(); ++n) {
      if (is_reduction(arguments_[n].role)) function(n, number++);
    }
  }

  ProfiledRegion profiled_{"halocart stencil"};
  std::span<const Argument> arguments_;
  const CompiledKernel& kernel_;
  FieldState& domain_;
  GridState& grid_;
  SweepWorkspace& work_;
  Box box_;     ///< the points of all ranks, in global indices
  Box points_;  ///< those of this rank, in local indices
  KernelChecks checks_;
  HaloUpdate halos_;
  PositionTable positions_;
  Index reductions_;
  int threads_;
  Index guarded_at_once_ = 0;
  Index cached_bytes_per_point_ = 0;
  Tile model_;
};

}  // namespace

void sweep(std::string_view label, const Box* box, std::span<const Argument> arguments,
           const CompiledKernel& kernel, Index steps) {
  Sweep(label, box, arguments, kernel, steps).run();
}

}  // namespace halocart::detail
