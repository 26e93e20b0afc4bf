// Runs one stencil over a block: the interior while the halos travel, and then the rim.

#include <algorithm>
#include <thread>

#include <halocart/detail/stencil/streaming.hpp>

#include "base/execution.hpp"
#include "base/stopwatch.hpp"
#include "base/tuning.hpp"
#include "field/deposits.hpp"
#include "field/halo_update.hpp"
#include "field/wall_fills.hpp"
#include "stencil/kernel_call.hpp"
#include "stencil/tiling.hpp"
#include "stencil/validation.hpp"

namespace halocart::detail {

namespace {

/// Below this many points one thread does the work, since waking the others would take longer.
constexpr Index fewest_threaded_points = 4096;

/// Goes by the largest block, so that all ranks take the same path.
bool exceeds_cache(const Stencil& stencil, const GridState& grid, const Box& box) {
  Index point_bytes = 0;
  for (const Argument& argument : stencil.arguments) {
    if (argument.field != nullptr) point_bytes += argument.field->point_bytes();
  }
  const Box most = intersect({{}, box.extents()}, {{}, grid.geometry.split.largest()});
  return most.count() * point_bytes > grid.thresholds.cache_bytes;
}

int threads_for(const Box& points) {
  return fields_on_device() || points.count() < fewest_threaded_points ? 1 : host_threads();
}

class Sweep {
 public:
  explicit Sweep(const Stencil& stencil)
      : stencil_(stencil),
        domain_(validate_sweep(stencil)),
        grid_(domain_.grid),
        box_(box_of(stencil, domain_)),
        from_memory_(exceeds_cache(stencil, grid_, box_)),
        call_(stencil, domain_, grid_.workspace<KernelMemory>(),
              threads_for(intersect(box_, domain_.layout.block))),
        halos_(grid_),
        row_ends_(grid_.workspace<WallFills>()) {}

  void run() {
    row_ends_.clear();
    for (const Argument& argument : stencil_.arguments) {
      if (argument.role == Role::read) ask_for_ghosts(argument);
      if (argument.field == nullptr) continue;
      const int planes = argument.shape.upper[2] - argument.shape.lower[2] + 1;
      cached_bytes_per_point_ += Index{planes} * argument.field->point_bytes();
      most_planes_ = std::max<Index>(most_planes_, planes);
    }
    halos_.start();
    const auto [interior, rim] =
        separate_rim(call_.points(), domain_.layout.own, waiting(), stencil_.kernel.chunk);
    fields_on_device() ? run_on_device(interior, rim) : run_on_host(interior, rim);

    for (const Argument& argument : stencil_.arguments) {
      if (is_written(argument.role)) after_overwrite(*argument.field, call_.replaces(argument));
    }
    call_.conclude();
  }

 private:
  void run_on_host(const Box& interior, std::span<const Box> rim) {
    const SweepPlan plan = traverse_interior(interior);
    halos_.finish();
    for (const Box& part : rim) traverse(part, plan);
    call_.explain(plan);
  }

  void run_on_device(const Box& interior, std::span<const Box> rim) {
    const BrickShape shape = launch_interior(interior);
    call_.follow(shape);
    call_.explain(shape);
    if (call_.is_plain()) return halos_.finish([&] { call_.launch(rim); });
    halos_.finish();
    for (const Box& part : rim) {
      if (!part.empty()) call_.visit(part, 0);
    }
  }

  [[nodiscard]] bool may_tune(const Box& box) const {
    return from_memory_ && grid_.thresholds.tunes && !call_.is_slowed() && !box.empty();
  }

  /// Returns the best shape so far.
  BrickShape launch_interior(const Box& box) {
    const auto work = [&](const BrickShape& shape) {
      call_.follow(shape);
      if (!box.empty()) call_.visit(box, 0);
      return static_cast<double>(box.count());
    };
    const BrickShape first = tuning().gpu_block.value_or(BrickShape{});
    if (!may_tune(box) || tuning().gpu_block) {
      work(first);
      return first;
    }
    auto& tuners = grid_.workspace<std::unordered_map<std::uint64_t, Tuner<BrickShape>>>();
    Tuner<BrickShape>& tuner = tuners.try_emplace(call_.key(), first).first->second;
    tuner.count_rounds(1);
    const auto near = [](const BrickShape& shape) { return plans_near(shape); };
    tuner.run(work, near, [] { return device_clock(); });
    return tuner.best();
  }

  void ask_for_ghosts(const Argument& argument) {
    FieldState& field = *argument.field;
    Reach reach = reach_of(argument, box_);
    if (has_offsets(argument.shape) || reach.diagonals) note_copies(field);
    if (from_memory_ && can_fill_row_ends(field, reach)) {
      row_ends_.add_ghosts(field, reach, 0);
      reach.widths[0] = {0, 0};
    }
    halos_.need(field, reach, argument.shapes);
  }

  /// In a pass of their own, the ghosts at the ends of rows would each cost two cache misses. They
  /// can be filled just before they are read if no row is divided among ranks or threads, and none
  /// reads another's.
  [[nodiscard]] bool can_fill_row_ends(const FieldState& field, const Reach& reach) const {
    const bool reads_corners = std::ranges::any_of(stencil_.arguments, [&](const Argument& other) {
      return other.field == &field && other.shape.diagonals;
    });
    const Index row = domain_.domain().extent(0);
    return !fields_on_device() && !reach.diagonals && !reads_corners && box_.extent(0) == row &&
           row < longest_row && !grid_.geometry.split.divides(0) &&
           !field.walled.covers({.widths = {reach.widths[0]}}) &&
           WallFills::can_fill(field, reach, 0);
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

  [[nodiscard]] SweepPlan first_plan() const {
    if (const auto& given = grid_.workspace<FirstPlan>().of_sweeps) return *given;
    const Index rows =
        tuning().tile_rows > 0
            ? tuning().tile_rows
            : rows_in_cache(call_.points().extent(0), cached_bytes_per_point_, most_planes_);
    if (!from_memory_) return {rows};
    return {rows, call_.can_stream(), Fetching::next_row};
  }

  /// Returns the best plan so far. Each rank chooses its own, so a plan must not change which
  /// ghosts are fresh.
  SweepPlan traverse_interior(const Box& box) {
    if (!may_tune(box) || tuning().tile_rows > 0) {
      const SweepPlan plan = first_plan();
      traverse(box, plan);
      return plan;
    }
    auto& tuners = grid_.workspace<std::unordered_map<std::uint64_t, Tuner<SweepPlan>>>();
    Tuner<SweepPlan>& tuner = tuners.try_emplace(call_.key(), first_plan()).first->second;
    tuner.count_rounds(1);
    // Each slab loads the planes around it again, so a thin one would be no fair sample.
    const Index slabs =
        tuner.on_trial() ? std::clamp<Index>(box.extent(2) / (4 * std::max<Index>(most_planes_, 3)),
                                             1, most_candidates)
                         : 1;
    for (Index n = 0; n < slabs; ++n) {
      const auto [first, last] = share_of(box.extent(2), n, slabs);
      const Box slab = with_range(box, 2, box.lower[2] + first, box.lower[2] + last);
      const auto work = [&](const SweepPlan& plan) {
        traverse(slab, plan);
        return static_cast<double>(slab.count());
      };
      const auto near = [&](const SweepPlan& plan) {
        return plans_near(plan, box.extent(1), call_.can_stream());
      };
      tuner.run(work, near, [] { return clock_seconds(); });
    }
    return tuner.best();
  }

  void traverse(const Box& box, const SweepPlan& plan) {
    if (box.empty()) return;
    call_.follow(plan);
    const int threads = threads_for(box);
    const Pieces tiles = cache_tiles(box, plan.rows, threads);
    const std::thread::id caller = std::this_thread::get_id();
    const auto take_share = [&](Index thread) {
      const auto [first, last] = share_of(tiles.count(), thread, threads);
      for (Index n = first; n < last; ++n) {
        // Most MPIs move a large message only inside a call.
        if (std::this_thread::get_id() == caller) halos_.poll();
        visit_tile(tiles[n], thread, plan.fetching != Fetching::nothing);
      }
      if (plan.streams) end_streaming();
    };
    // A launch takes a hundredth of a small block's step. For one thread only a profiler needs it.
    threads == 1 && !profiled_.shown() ? take_share(0)
                                       : run_tasks(stencil_.label, threads, take_share);
  }

  void visit_tile(const Box& box, Index thread, bool fetches) const {
    if (!from_memory_) return call_.visit(box, thread);
    std::array<Prefetch, std::size_t{3} * max_arguments> ahead;
    for (Index k = box.lower[2]; k < box.upper[2]; ++k) {
      const Box rows = with_range(box, 2, k, k + 1);
      row_ends_.fill(rows);
      call_.visit(
          rows, thread,
          {ahead.data(), fetches && k + 1 < box.upper[2] ? beside_chunks(rows, ahead.data()) : 0});
    }
  }

  /// What the next plane uses outside the chunks of its rows, which fetch only each other: the rows
  /// on both sides of the tile, and the rest of each row. Returns the count of lists.
  std::size_t beside_chunks(const Box& rows, Prefetch* lists) const {
    std::size_t count = 0;
    const Index chunk = stencil_.kernel.chunk;
    for (const Argument& argument : stencil_.arguments) {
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
      add(with_range(rows, 0, rows.upper[0] / chunk * chunk, rows.upper[0] + upper[0]),
          rows.upper[2] + upper[2]);
    }
    return count;
  }

  ProfiledRegion profiled_{"halocart stencil"};
  const Stencil& stencil_;
  FieldState& domain_;
  GridState& grid_;
  Box box_;  ///< the points of all ranks, in global indices
  bool from_memory_;
  KernelCall call_;
  HaloUpdate halos_;
  WallFills& row_ends_;
  Index cached_bytes_per_point_ = 0;
  Index most_planes_ = 1;  ///< that one argument is read in
};

}  // namespace

void sweep(const Stencil& stencil) { Sweep(stencil).run(); }

}  // namespace halocart::detail
