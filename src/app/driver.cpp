// From main's arguments to the exit status.

#include <optional>
#include <span>

#include <fmt/format.h>

#include <halocart/runtime/runtime.hpp>

#include "app/interruptions.hpp"
#include "app/program.hpp"
#include "app/run.hpp"
#include "internal/basics.hpp"

namespace halocart::app {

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
  detail::catch_signals();
  std::optional<Runtime> runtime;
  std::exception_ptr failure;
  try {
    runtime.emplace(count, flags);
  } catch (const Error&) {
    failure = std::current_exception();  // as for want of a GPU, which --help does not need
  }
  detail::catch_signals();  // some MPIs take SIGUSR1 for themselves when they start
  return detail::run_reporting_errors(argv[0], [&] {
    const detail::CommandLine line = detail::blaming_input(
        [&] { return detail::parse_command_line(arguments, app.description); });
    if (line.answer.empty() && failure) std::rethrow_exception(failure);
    if (line.answer.empty()) return detail::run_simulation(app, line);
    if (detail::rank_in(MPI_COMM_WORLD) == 0) fmt::print("{}", line.answer);
    return 0;
  });
}

}  // namespace halocart::app
