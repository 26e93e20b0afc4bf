#pragma once

namespace halocart::detail {

/// Starts Kokkos with this rank's share of its node: some cores, or a device. Collective over
/// MPI_COMM_WORLD; throws Error on every rank.
void start_kokkos_together(int& argc, char**& argv);

}  // namespace halocart::detail
