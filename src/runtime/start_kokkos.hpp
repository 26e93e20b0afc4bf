#pragma once

#include <mpi.h>

namespace halocart::detail {

/// Starts Kokkos with this rank's share of its node: some cores, or a device. Collective over
/// `comm`; throws Error on every rank.
void start_kokkos_together(MPI_Comm comm, int& argc, char**& argv);

/// For callers without a Runtime: starts Kokkos unless it runs, and then ends it with MPI.
/// Collective over `comm`.
void start_kokkos_until_mpi_ends(MPI_Comm comm);

}  // namespace halocart::detail
