#pragma once

#include "stencil/binding.hpp"
#include "stencil/device_totals.hpp"
#include "stencil/guarded_run.hpp"
#include "stencil/kernel_checks.hpp"
#include "stencil/row_ends.hpp"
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

/// What a grid keeps between sweeps.
struct SweepWorkspace {
  static SweepWorkspace& of(GridState& grid) {
    if (!grid.sweep) grid.sweep = std::make_shared<SweepWorkspace>();
    return *grid.sweep;
  }

  Slots slots;
  std::vector<Reducer> reducers;
  std::vector<Checker> checkers;
  KnownKernels known;
  DeviceTotals on_device;
  RowEnds row_ends;
};

}  // namespace halocart::detail
