#pragma once

// The report of HALOCART_EXPLAIN=1: how each kernel ran. A process prints it when it ends, if it
// was rank 0 of a grid with kernels. It sends no message.

#include <string>

#include <halocart/detail/stencil/sweep.hpp>

#include "grid/grid_state.hpp"

namespace halocart::detail {

/// What the first thread has seen of one kernel, on all grids.
struct Account {
  Index calls = 0;
  double seconds = 0;
  double fast_seconds = 0;  ///< of those, in calls that were not guarded at every point
  double bytes = 0;         ///< what those had to read and write, on all threads
  int lanes = -1;  ///< the points that its loop computes at once; 0 or less if that is unknown
  std::string plan = "-";
};

/// Null unless a report is wanted.
Account* account_of(const Stencil& stencil);

/// The bytes that a point must read and write, if it reads each value once.
Index traffic_of(const Stencil& stencil);

/// The first call of all also measures a copy. The ranks have just agreed on its outcome, so they
/// copy at the same time, and share the memory's bandwidth as their kernels do.
void end_call(Account& account, const GridState& grid);

}  // namespace halocart::detail
