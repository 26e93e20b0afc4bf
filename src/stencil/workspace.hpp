#pragma once

#include "stencil/device_totals.hpp"
#include "stencil/row_ends.hpp"
#include "stencil/totals.hpp"

namespace halocart::detail {

/// What one thread needs for reductions: the kernel writes some terms, which are then added up.
struct alignas(cache_line) Reducer {
  Buffer terms;
  Totals totals;
};

/// What a grid keeps between sweeps.
struct SweepWorkspace {
  static SweepWorkspace& of(GridState& grid) {
    if (!grid.sweep) grid.sweep = std::make_shared<SweepWorkspace>();
    return *grid.sweep;
  }

  std::vector<Reducer> reducers;
  DeviceTotals on_device;
  RowEnds row_ends;
};

}  // namespace halocart::detail
