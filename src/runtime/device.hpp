#pragma once

// The GPU of a rank, and how MPI reaches its memory. Nothing here is collective.

#include <string>

namespace halocart::detail {

/// Makes Kokkos take the device for this place on the node, unless its flags or its environment
/// choose one. Throws Error in a GPU build where there is none.
void choose_device(int rank_on_node, int argc, char** argv);

struct DeviceName {
  std::string model;  ///< empty without a device
  std::string id;     ///< the same on ranks that share it
};
DeviceName device_name();

/// Whether device memory may be given to MPI: it says so, or HALOCART_GPU_AWARE_MPI does.
bool gpu_aware_mpi();

/// As in "Kokkos OpenMP with 2 threads a rank".
std::string execution_text();

}  // namespace halocart::detail
