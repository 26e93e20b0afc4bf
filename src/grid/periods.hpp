#pragma once

// What a Cartesian communicator of the user's says about periodic axes.

#include <array>
#include <optional>

#include <mpi.h>

#include "grid/grid_state.hpp"

namespace halocart::detail {

/// The name of `Grid::comm()`. Its periods are those of one grid, and say nothing of the next.
inline constexpr const char* cartesian_name = "halocart grid";

struct Topology {
  std::vector<int> periods;
  std::vector<int> coordinates;  ///< of this rank
};

/// Nothing unless `comm` is a Cartesian communicator of the user's, with a periodic dimension.
std::optional<Topology> periodic_topology(MPI_Comm comm);

/// For the C and C++ interfaces, where "no axis is periodic" is also what a user says who has left
/// the option out. Throws Error where the communicator says otherwise.
void require_periods_given(MPI_Comm comm, const GridOptions& options);

}  // namespace halocart::detail
