#include "app/program.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <thread>

#include <fmt/format.h>
#include <hdf5.h>

#include "internal/basics.hpp"

namespace halocart::app::detail {
namespace {

/// Under the launcher of another MPI, every process is a job of one rank, and all would write the
/// same files. Returns this process's number among them in that case.
std::optional<long> stray_rank() {
  constexpr std::array<std::array<const char*, 2>, 3> launchers{
      {{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
       {"PMI_SIZE", "PMI_RANK"},
       {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"}}};
  if (size_of(MPI_COMM_WORLD) > 1) return std::nullopt;
  for (const auto& [size_name, rank_name] : launchers) {
    const char* size = std::getenv(size_name);
    const char* rank = std::getenv(rank_name);
    if (size == nullptr || rank == nullptr) continue;
    if (std::strtol(size, nullptr, 10) > 1) return std::strtol(rank, nullptr, 10);
    break;
  }
  return std::nullopt;
}

}  // namespace

std::string mpi_name() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> version{};
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  std::string name = version.data();
  std::ranges::replace(name, '\t', ' ');
  return name.substr(0, name.find_first_of(",\n"));
}

int run_reporting_errors(const std::string& program, FunctionRef<int()> work) {
  const std::string name = std::filesystem::path(program).filename().string();
  if (const std::optional<long> rank = stray_rank()) {
    // The launcher ends the others when the first has failed, so mostly that one alone prints.
    if (*rank != 0) std::this_thread::sleep_for(std::chrono::seconds(1));
    fmt::print(stderr,
               "{}: error: the launcher started several processes, but each is alone in its job; "
               "use the mpiexec of the MPI that this program was built with ({})\n",
               name, mpi_name());
    return 1;
  }
  // After a damaged file, HDF5 1.10 would print a complaint about its own leak at exit.
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  try {
    const int status = work();
    std::fflush(stdout);
    return status;
  } catch (const std::exception& error) {
    if (!all_ranks_arrive(MPI_COMM_WORLD)) abort_job(printable(error.what()));
    std::fflush(stdout);
    if (rank_in(MPI_COMM_WORLD) == 0)
      fmt::print(stderr, "{}: error: {}\n", name, printable(error.what()));
    return dynamic_cast<const UsageError*>(&error) != nullptr ? 2 : 1;
  }
}

}  // namespace halocart::app::detail
