#include <algorithm>
#include <utility>

#include "base/stopwatch.hpp"
#include "field/halo_update.hpp"
#include "field/walls.hpp"
#include "geometry/staggering.hpp"
#include "stencil/binding.hpp"
#include "stencil/validation.hpp"
#include "stencil/wavefront.hpp"
#include "stencil/workspace.hpp"

namespace halocart::detail {

struct AdvanceWorkspace {
  TimeTileProblem problem;
  std::vector<HaloPart> parts;
  std::vector<std::vector<ValueSource>> sources;
  std::vector<Wavefront> threads;
};

namespace {

Index3 radius_of(const Argument& argument) {
  Index3 radius{};
  for (int axis = 0; axis < 3; ++axis) {
    if (!argument.field->layout.collapsed[axis])
      radius[axis] = std::max({0, -argument.shape.lower[axis], argument.shape.upper[axis]});
  }
  return radius;
}

/// Whether a ring of planes can stand in for the field's walls.
bool has_plain_walls(const Argument& argument, const FieldState& next) {
  const FieldState& field = *argument.field;
  if (field.wrapped) return false;
  for (int axis = 0; axis < 3; ++axis) {
    const GridAxis& along = field.grid.geometry.axes[axis];
    if (along.periodic()) continue;
    const bool staggered = on_faces(field.options.location, axis);
    // A mirror image must be a value, and so must each point that the kernel visits.
    if (along.cells() < radius_of(argument)[axis]) return false;
    if (on_faces(next.options.location, axis) && !staggered) return false;
    for (const auto& conditions : field.walls->conditions) {
      if (std::ranges::count(conditions[axis], WallKind::custom, &WallCondition::kind) > 0)
        return false;
    }
  }
  return true;
}

/// Whether `next` sets a value on a wall at each step that `u` then leaves as it is.
bool overrules(const FieldState& next, const FieldState& u) {
  for (int wall = 0; wall < 6; ++wall) {
    for (int c = 0; c < u.options.components && on_faces(u.options.location, wall / 2); ++c) {
      const auto fixes = [&](const FieldState& field) {
        return field.walls->conditions[c][wall / 2][wall % 2].kind == WallKind::dirichlet;
      };
      if (fixes(next) && !fixes(u)) return true;
    }
  }
  return false;
}

class Advance {
 public:
  Advance(std::string_view label, std::span<const Argument> arguments)
      : label_(label),
        arguments_(arguments),
        u_(*arguments.front().field),
        next_(validate_sweep(label, nullptr, arguments)),
        grid_(u_.grid) {
    if (&u_ == &next_)
      fail("stencil '", label, "' needs two fields to advance, but got '", u_.name, "' twice");
    require_swappable(u_, next_);
    for (const Argument& argument : arguments) {
      if (argument.field != &next_ && argument.role != Role::read &&
          argument.role != Role::position)
        fail("stencil '", label,
             "' may have only read and position as further arguments of advance");
    }
    if (!grid_.advance) grid_.advance = std::make_shared<AdvanceWorkspace>();
  }

  /// Uses only global sizes, so every rank makes the same plan without a message.
  TimeTiles plan() {
    const Thresholds& thresholds = grid_.thresholds;
    TimeTileProblem& problem = grid_.advance->problem;
    problem.block = grid_.geometry.split.largest();
    problem.threads = thresholds.most_threads;
    problem.cache_bytes = thresholds.wavefront_bytes;
    problem.margin = u_.layout.margin;
    for (int axis = 0; axis < 3; ++axis) problem.open[axis] = grid_.geometry.is_open(axis);
    problem.inputs.clear();
    Index point_bytes = 0;
    for (const Argument& argument : arguments_) {
      if (argument.field == nullptr) continue;
      if (std::ranges::count(arguments_, argument.field, &Argument::field) > 1) return {};
      point_bytes += argument.field->point_bytes();
      if (argument.role != Role::read) continue;
      if (!has_plain_walls(argument, next_)) return {};
      problem.inputs.push_back({radius_of(argument), argument.field->point_bytes()});
      problem.margin = std::min(problem.margin, argument.field->layout.margin);
    }
    const auto [depth, rows, columns, planes] = thresholds.time_tile;
    const bool fits_cache = Box{{}, problem.block}.count() * point_bytes <= thresholds.cache_bytes;
    if (grid_.checking == Checking::everything || fields_on_device() || overrules(next_, u_) ||
        (fits_cache && depth == 0))
      return {};
    return plan_time_tiles(problem, {static_cast<int>(depth), {columns, rows, planes}});
  }

  void take_tiled(int depth, const Index3& tile, const CompiledKernel& kernel) {
    AdvanceWorkspace& work = *grid_.advance;
    fetch_deep_ghosts(depth);
    Slots slots;
    bind_fields(arguments_, kernel, next_.layout.own, slots);
    const StepBlock block{depth,
                          kernel.object,
                          kernel.run_plane,
                          arguments_,
                          std::span(slots).first(arguments_.size()),
                          host_positions(next_),
                          work.problem.inputs,
                          work.sources};
    // A wall's own values make a block one wider than its cells, which is no reason for a tile.
    Index3 size = tile;
    for (int axis = 0; axis < 3; ++axis)
      size[axis] += size[axis] == work.problem.block[axis] ? 64 : 0;
    const Pieces tiles(next_.layout.own, size);
    const int threads = host_threads();
    if (std::ssize(work.threads) < threads) work.threads.resize(threads);
    for (int thread = 0; thread < threads; ++thread) {
      const auto [first, last] = share_of(tiles.count(), thread, threads);
      work.threads[thread].reserve(block, tiles, first, last);
    }
    run_tasks(label_, threads, [&](Index thread) {
      const auto [first, last] = share_of(tiles.count(), thread, threads);
      for (Index n = first; n < last; ++n) work.threads[thread].run(block, tiles[n]);
    });
    after_overwrite(next_);
  }

  void swap() { swap_storage(u_, next_); }
  [[nodiscard]] GridState& grid() const { return grid_; }

 private:
  /// They stay in the messages, where the tiles read them: no field has room for them.
  void fetch_deep_ghosts(int depth) {
    const Stopwatch stopwatch(grid_.halo_seconds);
    const ProfiledRegion region("halocart exchange");
    AdvanceWorkspace& work = *grid_.advance;
    HaloMessages& messages = HaloWorkspace::of(grid_).messages;
    work.parts.clear();
    if (work.sources.size() < work.problem.inputs.size())
      work.sources.resize(work.problem.inputs.size());
    for (const Argument& argument : arguments_) {
      if (argument.role != Role::read) continue;
      FieldState& field = *argument.field;
      const Index3 reach = reach_of_steps(work.problem.inputs, work.parts.size(), depth);
      Widths widths{};
      for (int axis = 0; axis < 3; ++axis)
        widths[axis].fill(work.problem.open[axis] ? static_cast<int>(reach[axis]) : 0);
      const Routes& routes = messages.routes(field.options.location, {{}, widths, widths});
      std::vector<ValueSource>& sources = work.sources[work.parts.size()];
      sources.assign(1, {field.layout.own, field.storage.origin, field.layout.strides});
      for (const Routes::Copy& copy : routes.copies)
        sources.push_back({copy.ghosts, field.address(copy.source), field.layout.strides});
      work.parts.push_back({&field, &routes});
    }
    ++grid_.exchanges;
    messages.send(work.parts, HaloMessages::Direction::to_ghosts, false);
    messages.receive([&](FieldState& field, const Box& box, const std::byte* values) {
      const auto input =
          std::ranges::find(work.parts, &field, &HaloPart::field) - work.parts.begin();
      work.sources[input].push_back({box, values, dense_strides(box.extents())});
    });
  }

  std::string_view label_;
  std::span<const Argument> arguments_;
  FieldState& u_;
  FieldState& next_;
  GridState& grid_;
};

}  // namespace

void advance_steps(std::string_view label, std::int64_t steps, std::span<const Argument> arguments,
                   const CompiledKernel& kernel) {
  const ProfiledRegion region("halocart advance");
  Advance advance(label, arguments);
  GridState& grid = advance.grid();
  grid.check_call("advance", label, steps);
  if (steps < 0) fail("stencil '", label, "' cannot advance by ", steps, " steps");
  const TimeTiles plan = kernel.run_plane != nullptr ? advance.plan() : TimeTiles{};
  grid.steps_that_pay = plan.depth > 1 ? 3 * plan.depth + 1 : 1;
  // The last step is a plain one, which leaves the step before it in `next`. Time tiles have no
  // guard, so that step is checked for them, and the first step of a new kernel is plain too.
  KnownKernels& known = SweepWorkspace::of(grid).known;
  bool is_new = known.find(known.key_of(label, arguments, kernel)) == nullptr;
  Index unchecked = 0;
  for (Index left = steps; left > 0; advance.swap()) {
    const Index depth =
        left > 1 && !is_new ? ceil_div(left - 1, ceil_div(left - 1, plan.depth)) : 1;
    unchecked += depth;
    if (depth > 1) {
      advance.take_tiled(static_cast<int>(depth), plan.size, kernel);
    } else {
      sweep(label, nullptr, arguments, kernel, std::exchange(unchecked, 0));
    }
    left -= depth;
    is_new = false;
  }
}

}  // namespace halocart::detail
