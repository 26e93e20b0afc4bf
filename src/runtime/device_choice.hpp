#pragma once

// Which device a rank takes, and which way its halos travel, as far as that needs no device.

#include <optional>
#include <span>

namespace halocart::detail {

/// This process's place among its job's on the node, as the launcher tells it before MPI starts.
std::optional<int> launchers_local_rank();

/// Whether one of Kokkos's flags or variables chooses the device.
bool kokkos_is_told_a_device(std::span<char* const> arguments);

/// Whether an MPI that is GPU-aware can be trusted with device memory. Between the ranks of a node
/// it opens the other rank's memory, which fails where a job's binding hides that rank's device.
constexpr bool ranks_reach_each_other(int visible_devices, int ranks_on_node) {
  return visible_devices > 1 || ranks_on_node == 1;
}

}  // namespace halocart::detail
