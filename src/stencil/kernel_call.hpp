#pragma once

// Runs one call of a kernel on any boxes of a block, with its checks and its reductions. Whoever
// chooses the boxes also sees to the ghosts.

#include <array>
#include <span>
#include <string>
#include <vector>

#include "base/launch_tables.hpp"
#include "field/field_state.hpp"
#include "stencil/device_totals.hpp"
#include "stencil/explanation.hpp"
#include "stencil/guarded_run.hpp"
#include "stencil/kernel_checks.hpp"
#include "stencil/plans.hpp"
#include "stencil/totals.hpp"

namespace halocart::detail {

/// What one thread needs for reductions: the kernel writes some terms, which are then added up.
struct alignas(cache_line) Reducer {
  Buffer terms;
  std::vector<Slot> slots;
  Totals totals;
};

/// What one thread needs to check a kernel, and the first slip that it has found.
struct alignas(cache_line) Checker {
  GuardedRun guarded;
  std::string slip;
};

/// The buffers of a call, which serve the next one again.
struct KernelMemory {
  std::array<Slot, max_arguments> slots;
  std::vector<Reducer> reducers;
  std::vector<Checker> checkers;
  DeviceTotals on_device;
  LaunchTables tables;
};

/// The ghosts of a `read` argument that a kernel needs at the points of `box`, in global indices.
Reach reach_of(const Argument& argument, const Box& box);

/// It holds on to the memory that the fields have when it is made. Collective.
class KernelCall {
 public:
  /// `domain` is the field whose points are visited. `stencil` must outlive the call.
  KernelCall(const Stencil& stencil, const FieldState& domain, KernelMemory& memory, int threads);
  KernelCall(const KernelCall&) = delete;
  KernelCall& operator=(const KernelCall&) = delete;
  ~KernelCall() = default;

  /// This rank's points, in local indices.
  [[nodiscard]] const Box& points() const { return points_; }
  /// Whether the argument's field keeps none of its old values.
  [[nodiscard]] bool replaces(const Argument& argument) const {
    return argument.role == Role::write && box_ == domain_.domain();
  }

  /// Tells the kernel from others on its grid.
  [[nodiscard]] std::uint64_t key() const { return checks_.key(); }
  /// Whether every point is guarded, so that the call's time says nothing about a plan.
  [[nodiscard]] bool is_slowed() const { return checks_.guarded() == points_; }
  [[nodiscard]] bool can_stream() const;

  /// Sets how the next visits prefetch and store. At first they do neither.
  void follow(const SweepPlan& plan);
  void follow(const BrickShape& shape) { model_.bricks = shape; }
  /// With HALOCART_EXPLAIN=1, notes the plan for the report.
  template <class Plan>
  void explain(const Plan& plan) const {
    if (account_ != nullptr) account_->plan = words_for(plan);
  }

  /// Runs the kernel on some of those points. Each thread has a number of its own.
  void visit(const Box& box, Index thread, std::span<const Prefetch> ahead = {}) const;
  /// Whether its visits share no buffer and wait for nothing, so that a device may run two at once.
  [[nodiscard]] bool is_plain() const {
    return checks_.guarded().empty() && reductions_ == 0 && account_ == nullptr;
  }
  /// Runs a plain call on up to six boxes, in one launch on a device.
  void launch(std::span<const Box> boxes) const;
  /// Follows the last visit: reports a slip, and stores the results of reductions.
  void conclude() const;

 private:
  void bind_arguments() const;
  void bind_tables() const;
  [[nodiscard]] bool can_stream(const Argument& argument) const;
  void visit_parts(const Box& box, Index thread, std::span<const Prefetch> ahead) const;
  void visit_and_account(const Box& box, std::span<const Prefetch> ahead) const;
  void prepare_threads();
  void run_kernel(const Box& box, Index thread, bool guarded,
                  std::span<const Prefetch> ahead) const;

  const Stencil& stencil_;
  const FieldState& domain_;
  KernelMemory& memory_;
  Box box_;  ///< the points of all ranks, in global indices
  Box points_;
  KernelChecks checks_;
  PositionTable positions_;
  Index reductions_;
  Index terms_at_once_;  ///< of each reduction
  int threads_;
  Index guarded_at_once_ = 0;
  Tile model_;
  Account* account_;  ///< null without HALOCART_EXPLAIN=1
};

}  // namespace halocart::detail
