#pragma once

// The GPU of a rank, and how MPI reaches its memory. Nothing here is collective.

#include <optional>
#include <string>

namespace halocart::detail {

/// Makes Kokkos take the device that the program already uses, or else the one for this process's
/// place on its node, unless Kokkos's flags or variables choose one. That place is the launcher's,
/// or failing that `rank_on_node`. It needs no MPI, and the first call that can choose is final.
void choose_device(int argc, char** argv, std::optional<int> rank_on_node = std::nullopt);
/// Throws Error in a GPU build where there is none.
void require_device();

struct DeviceName {
  std::string model;  ///< empty without a device
  std::string id;     ///< the same on ranks that share it
};
DeviceName device_name();

/// Whether MPI is given device memory. HALOCART_GPU_AWARE_MPI overrules the default.
bool sends_directly(int ranks_on_node);

/// As in "Kokkos OpenMP with 2 threads a rank".
std::string execution_text(int ranks_on_node);

}  // namespace halocart::detail
