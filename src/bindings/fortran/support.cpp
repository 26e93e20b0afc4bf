// Errors and grids for the Fortran module.

#include "bindings/fortran/support.h"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "base/boxes.hpp"
#include "bindings/handles.hpp"
#include "grid/periods.hpp"

using namespace halocart;
using namespace halocart::detail;

namespace {

/// The standard ABI of MPI 5 has no MPI_Comm_f2c.
MPI_Comm communicator_of(int fortran_handle) {
#if MPI_VERSION >= 5
  return MPI_Comm_fromint(fortran_handle);
#else
  return MPI_Comm_f2c(fortran_handle);
#endif
}

/// Takes the dimensions of a Cartesian communicator for the grid's first `axes` axes, in order.
void take_periods(const Topology& topology, int axes, GridOptions& options) {
  if (std::ssize(topology.periods) != axes) {
    fail("the communicator has periods in some of its ", topology.periods.size(),
         " dimensions, but the grid has ", axes,
         " axes; say which of those are periodic with `periodic`");
  }
  for (int axis = 0; axis < axes; ++axis) options.periodic[axis] = topology.periods[axis] != 0;
}

/// A code may number the dimensions of its communicator from z. Collective.
void require_axes_in_order(const Topology& topology, const GridState& grid) {
  agree(grid.graph, [&] {
    if (std::ranges::count(topology.periods, 0) == 0 ||
        std::ranges::equal(topology.coordinates,
                           std::span(grid.part).first(topology.periods.size())))
      return;
    fail(
        "the blocks do not follow the communicator's dimensions in the order x, y, z, so its "
        "periods cannot be matched to the axes; say which of those are periodic with `periodic`");
  });
}

}  // namespace

void halocart_fortran_stop() {
  if (!mpi_running()) {
    std::fprintf(stderr, "halocart: %s\n", halocart_message());
    std::exit(1);
  }
  if (rank_in(MPI_COMM_WORLD) != 0) std::this_thread::sleep_for(std::chrono::seconds(2));
  abort_job(halocart_message());
}

halocart_status halocart_fortran_fail(const char* message) {
  return guarded([&] { fail(message); });
}

const halocart_fortran_ranks* halocart_fortran_ranks_of(const halocart_grid* grid) {
  if (grid == nullptr) return nullptr;
  return reinterpret_cast<const halocart_fortran_ranks*>(&state_of(grid->grid));
}

halocart_status halocart_fortran_agree(halocart_status status, const halocart_fortran_ranks* ranks,
                                       const int* comm) {
  if (!mpi_running() || (ranks == nullptr && comm == nullptr)) return status;
  MPI_Comm all =
      ranks != nullptr ? reinterpret_cast<const GridState*>(ranks)->graph : communicator_of(*comm);
  if (all == MPI_COMM_NULL) return status;
  return guarded([&] {
    agree(all, [&] {
      if (status != HALOCART_OK) fail(halocart_message());
    });
  });
}

halocart_status halocart_fortran_grid(int comm, const halocart_grid_options* options, int open_axes,
                                      const int* first, const int* last, halocart_grid** grid) {
  return guarded([&] {
    if (!mpi_running()) fail("a grid needs MPI running; call MPI_Init first");
    Box block;
    for (int axis = 0; axis < 3 && first != nullptr; ++axis)
      block = with_range(block, axis, Index{first[axis]} - 1, last[axis]);
    MPI_Comm ranks = communicator_of(comm);
    GridOptions chosen = grid_options_of(*options);
    const std::optional<Topology> topology =
        open_axes > 0 && ranks != MPI_COMM_NULL ? periodic_topology(ranks) : std::nullopt;
    if (topology) take_periods(*topology, open_axes, chosen);
    std::unique_ptr<halocart_grid> made(
        make_grid(ranks, chosen, first != nullptr ? &block : nullptr, Counting::from_one));
    if (topology && first != nullptr) require_axes_in_order(*topology, state_of(made->grid));
    *grid = made.release();
  });
}
