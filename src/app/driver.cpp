// From main's arguments to the exit status.

#include <cstdlib>

#include <fmt/core.h>

#include "app/run.hpp"
#include "runtime/agreement.hpp"
#include "runtime/communicator.hpp"

namespace halocart::app {
namespace detail {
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

std::string mpi_name() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> version{};
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  std::string name = version.data();
  std::ranges::replace(name, '\t', ' ');
  return name.substr(0, name.find_first_of(",\n"));
}

int run_or_report(const App& app, const std::vector<std::string>& arguments) {
  const std::string program = std::filesystem::path(arguments.at(0)).filename().string();
  if (const std::optional<long> rank = stray_rank()) {
    if (*rank != 0)
      return 0;  // a failure here could make the launcher end rank 0 before it has printed
    fmt::print(stderr,
               "{}: error: the launcher started several processes, but each is alone in its job; "
               "use the mpiexec of the MPI that this program was built with ({})\n",
               program, mpi_name());
    return 1;
  }
  const bool is_root = rank_in(MPI_COMM_WORLD) == 0;
  try {
    const CommandLine line =
        blaming_input([&] { return parse_command_line(arguments, app.description); });
    if (line.answer.empty()) run_simulation(app, line);
    if (is_root) fmt::print("{}", line.answer);
    return 0;
  } catch (const std::exception& error) {
    if (!all_ranks_arrive(MPI_COMM_WORLD)) abort_job(error.what());
    std::fflush(stdout);
    if (is_root) fmt::print(stderr, "{}: error: {}\n", program, error.what());
    return dynamic_cast<const UsageError*>(&error) != nullptr ? 2 : 1;
  }
}

}  // namespace
}  // namespace detail

int run(int argc, char** argv, const App& app) {
  // Kokkos would answer --help itself, on every rank, so it gets only its own flags.
  std::vector<char*> for_kokkos{argv[0]};
  std::vector<std::string> arguments{argv[0]};
  for (char* argument : std::span(argv + 1, argc - 1)) {
    if (std::string_view(argument).starts_with("--kokkos-")) {
      for_kokkos.push_back(argument);
    } else {
      arguments.emplace_back(argument);
    }
  }
  int count = static_cast<int>(for_kokkos.size());
  for_kokkos.push_back(nullptr);
  char** flags = for_kokkos.data();
  const Runtime runtime(count, flags);
  const int status = detail::run_or_report(app, arguments);
  std::fflush(stdout);
  return status;
}

}  // namespace halocart::app
