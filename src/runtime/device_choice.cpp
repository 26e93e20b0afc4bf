#include "runtime/device_choice.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <string_view>

namespace halocart::detail {

std::optional<int> launchers_local_rank() {
  // Slurm's comes last: under mpiexec in a batch script, all ranks inherit one value of it.
  for (const char* variable :
       {"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
        "PALS_LOCAL_RANKID", "PMI_LOCAL_RANK", "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"}) {
    const char* const value = std::getenv(variable);
    if (value == nullptr) continue;
    int rank = -1;
    std::from_chars(value, value + std::string_view(value).size(), rank);
    if (rank >= 0) return rank;
  }
  return std::nullopt;
}

bool kokkos_is_told_a_device(std::span<char* const> arguments) {
  constexpr std::array variables{"KOKKOS_DEVICE_ID", "KOKKOS_MAP_DEVICE_ID_BY",
                                 "KOKKOS_NUM_DEVICES", "KOKKOS_VISIBLE_DEVICES"};
  const auto is_set = [](const char* variable) { return std::getenv(variable) != nullptr; };
  const auto names_device = [](std::string_view flag) {
    return flag.starts_with("--kokkos-") && flag.find("device") != std::string_view::npos;
  };
  return std::ranges::any_of(variables, is_set) || std::ranges::any_of(arguments, names_device);
}

}  // namespace halocart::detail
