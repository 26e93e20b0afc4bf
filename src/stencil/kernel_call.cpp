#include "stencil/kernel_call.hpp"

#include <algorithm>
#include <cstring>

#include <halocart/detail/stencil/streaming.hpp>

#include "base/boxes.hpp"
#include "base/execution.hpp"
#include "base/streams.hpp"
#include "stencil/validation.hpp"

namespace halocart::detail {
namespace {

/// How many terms of each reduction are buffered before they are added: few enough for a CPU's
/// cache, or enough for twice the threads that a large GPU holds.
Index terms_at_once(Index points, Index reductions) {
  if (!fields_on_gpu()) return 4096;
  return std::clamp<Index>(points, 1, (Index{1} << 24U) / std::max<Index>(reductions, 1));
}

/// Calls `function` with each one's place among the arguments, and among the reductions.
template <class Function>
void for_each_reduction(std::span<const Argument> arguments, const Function& function) {
  Index number = 0;
  for (std::size_t n = 0; n < arguments.size(); ++n) {
    if (is_reduction(arguments[n].role)) function(n, number++);
  }
}

}  // namespace

Reach reach_of(const Argument& argument, const Box& box) {
  const auto& [lower, upper, diagonals] = argument.shape;
  Reach reach{.diagonals = diagonals};
  const Box values = argument.field->domain();
  for (int axis = 0; axis < 3; ++axis) {
    reach.widths[axis] = {std::max(-lower[axis], 0), std::max(upper[axis], 0)};
    reach.overhang[axis] = box.upper[axis] > values.upper[axis];
    reach.diagonals = reach.diagonals || reach.overhang[axis];
  }
  return reach;
}

KernelCall::KernelCall(const Stencil& stencil, const FieldState& domain, KernelMemory& memory,
                       int threads)
    : stencil_(stencil),
      domain_(domain),
      memory_(memory),
      box_(box_of(stencil, domain)),
      points_(relative_to(intersect(box_, domain.layout.block), domain.layout.block.lower)),
      checks_(stencil, domain.grid, box_, points_),
      positions_(device_positions(domain)),
      reductions_(std::ranges::count_if(stencil.arguments, is_reduction, &Argument::role)),
      terms_at_once_(terms_at_once(points_.count(), reductions_)),
      threads_(threads),
      model_{stencil.label, stencil.kernel.object, memory.slots.data(), &positions_, {}},
      account_(account_of(stencil)) {
  bind_arguments();
  or_abort([&] {
    bind_tables();
    prepare_threads();
  });
}

void KernelCall::bind_arguments() const {
  for (std::size_t n = 0; n < stencil_.arguments.size(); ++n) {
    const Argument& argument = stencil_.arguments[n];
    Slot& slot = memory_.slots[n] = {.role = argument.role};
    if (argument.role == Role::value) std::memcpy(&slot.steps, argument.result, sizeof(ValueBytes));
    if (argument.field == nullptr) continue;
    const FieldState& field = *argument.field;
    const Strides& strides = field.layout.strides;
    slot.base = field.storage.origin;
    slot.steps = {strides[1], strides[2], strides[3]};
    slot.components = field.options.components;
  }
}

void KernelCall::bind_tables() const {
  const auto room_for = [](const Argument& argument) {
    return fields_on_device() ? round_up(std::ssize(argument.table), cache_line) : 0;
  };
  std::vector<std::byte>& all = memory_.tables.pending;
  for (const Argument& argument : stencil_.arguments) {
    const std::size_t start = all.size();
    all.resize(start + room_for(argument));
    if (fields_on_device()) std::ranges::copy(argument.table, all.data() + start);
  }
  const std::byte* copy = all.empty() ? nullptr : memory_.tables.publish();
  for (std::size_t n = 0; n < stencil_.arguments.size(); ++n) {
    const Argument& argument = stencil_.arguments[n];
    if (argument.role != Role::table) continue;
    Slot& slot = memory_.slots[n];
    slot.base = const_cast<std::byte*>(fields_on_device() ? copy : argument.table.data());
    copy += room_for(argument);
    slot.components = static_cast<int>(argument.entries);
    const int axis = argument.kept_axis;
    slot.bias = axis < 0 ? 0 : domain_.layout.block.lower[axis];
    slot.steps = {Index{axis == 1}, Index{axis == 2}, Index{axis == 0}};
  }
}

bool KernelCall::can_stream(const Argument& argument) const {
  return has_streaming_stores && loses_old_values(argument, stencil_.arguments, stencil_.kernel) &&
         argument.field->layout.aligned &&
         argument.field->options.components <= max_streamed_components;
}

bool KernelCall::can_stream() const {
  return std::ranges::any_of(stencil_.arguments,
                             [&](const Argument& argument) { return can_stream(argument); });
}

void KernelCall::follow(const SweepPlan& plan) {
  constexpr Index bytes_ahead = 512;  // within a row
  model_.chunked = plan.is_chunked();
  model_.fetches_next_row = plan.fetching == Fetching::next_row;
  for (std::size_t n = 0; n < stencil_.arguments.size(); ++n) {
    const Argument& argument = stencil_.arguments[n];
    if (argument.field == nullptr) continue;
    Slot& slot = memory_.slots[n];
    slot.streamed = plan.streams && can_stream(argument);
    slot.prefetched = plan.fetching != Fetching::nothing;
    // Only the plane that the stencil touches first comes from memory; in a flat box, the row.
    slot.lead = points_.extent(2) > 1 ? argument.shape.upper[2] * slot.steps.z
                                      : argument.shape.upper[1] * slot.steps.y;
    if (plan.fetching == Fetching::own_row) slot.lead += bytes_ahead / argument.field->value_bytes;
  }
}

void KernelCall::prepare_threads() {
  const auto& [label, box, arguments, kernel] = stencil_;
  if (std::ssize(memory_.checkers) < threads_) memory_.checkers.resize(threads_);
  for (Checker& checker : std::span(memory_.checkers).first(threads_)) {
    checker.slip.clear();
    if (checks_.guarded().empty()) continue;
    guarded_at_once_ = checker.guarded.prepare(arguments, kernel, checks_.guarded().count());
  }
  if (reductions_ == 0) return;
  if (std::ssize(memory_.reducers) < threads_) memory_.reducers.resize(threads_);
  for (Reducer& reducer : std::span(memory_.reducers).first(threads_)) {
    reducer.terms.reserve("halocart terms", reductions_ * terms_at_once_ * 8);
    reducer.slots.reserve(arguments.size());
    reducer.totals.reset(arguments, box_.extents());
  }
  if (fields_on_device()) memory_.on_device.reset(arguments, box_.extents());
}

void KernelCall::visit(const Box& box, Index thread, std::span<const Prefetch> ahead) const {
  if (account_ != nullptr && thread == 0) return visit_and_account(box, ahead);
  visit_parts(box, thread, ahead);
}

void KernelCall::launch(std::span<const Box> boxes) const {
  Tile tile = model_;
  tile.boxes = boxes;
  stencil_.kernel.run(tile);
}

void KernelCall::visit_and_account(const Box& box, std::span<const Prefetch> ahead) const {
  const double start = device_clock();
  visit_parts(box, 0, ahead);
  const double seconds = device_clock() - start;
  account_->seconds += seconds;
  if (is_slowed()) return;
  account_->fast_seconds += seconds;
  account_->bytes += static_cast<double>(box.count() * threads_ * traffic_of(stencil_));
}

void KernelCall::visit_parts(const Box& box, Index thread, std::span<const Prefetch> ahead) const {
  const Box guarded = intersect(box, checks_.guarded());
  if (guarded.empty()) return run_kernel(box, thread, false, ahead);
  const Pieces pieces = Pieces::of_at_most(guarded, guarded_at_once_);
  for (Index n = 0; n < pieces.count(); ++n) run_kernel(pieces[n], thread, true, {});
  for (const Box& part : around(guarded, box)) {
    if (!part.empty()) run_kernel(part, thread, false, {});
  }
}

void KernelCall::run_kernel(const Box& box, Index thread, bool guarded,
                            std::span<const Prefetch> ahead) const {
  Checker& checker = memory_.checkers[thread];
  Tile tile = model_;
  tile.box = box;
  if (account_ != nullptr && thread == 0 && account_->lanes < 0) {
    tile.chunked = true;
    tile.lanes = &account_->lanes;
  }
  const auto run_tile = [&] {
    if (!checker.slip.empty()) return;
    if (!guarded) return stencil_.kernel.run(tile);
    checker.slip = checker.guarded.run(tile);
  };
  if (reductions_ == 0) tile.ahead = ahead;
  if (reductions_ == 0) return run_tile();

  Reducer& reducer = memory_.reducers[thread];
  std::vector<Slot>& slots = reducer.slots;
  slots.assign(tile.slots, tile.slots + stencil_.arguments.size());
  tile.slots = slots.data();
  const Pieces pieces = Pieces::of_at_most(box, terms_at_once_);
  for (Index piece = 0; piece < pieces.count(); ++piece) {
    tile.box = pieces[piece];
    const Strides dense = dense_strides(tile.box.extents());
    const Index bytes = dense[3] * 8;
    for_each_reduction(stencil_.arguments, [&](std::size_t n, Index number) {
      slots[n].base = reducer.terms.data() + number * bytes;
      slots[n].bias = -offset_of(tile.box.lower, dense);
      slots[n].steps.y = dense[1];
      slots[n].steps.z = dense[2];
    });
    run_tile();

    const Box within_box =
        relative_to(tile.box, relative_to(box_.lower, domain_.layout.block.lower));
    for_each_reduction(stencil_.arguments, [&](std::size_t n, Index number) {
      std::byte* terms = reducer.terms.data() + number * bytes;
      fields_on_device() ? memory_.on_device.add(n, terms, within_box)
                         : reducer.totals.add(n, terms, within_box);
    });
  }
}

void KernelCall::conclude() const {
  const auto checkers = std::span(memory_.checkers).first(threads_);
  checks_.conclude(std::ranges::max_element(checkers, {}, [](const Checker& checker) {
                     return !checker.slip.empty();
                   })->slip);
  if (account_ != nullptr) end_call(*account_, domain_.grid);
  if (reductions_ == 0) return;
  Totals& totals = memory_.reducers[0].totals;
  for (int thread = 1; thread < threads_; ++thread) totals.merge(memory_.reducers[thread].totals);
  if (fields_on_device()) memory_.on_device.add_to(totals);
  totals.deliver(domain_.grid.graph);
}

}  // namespace halocart::detail
