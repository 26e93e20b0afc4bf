#pragma once

#include <halocart/app/simulation.hpp>

#include "app/command_line.hpp"

namespace halocart::app::detail {

/// One run of an app, from its config to its summary. Nothing on disk changes before all input has
/// been accepted. Collective over MPI_COMM_WORLD.
/// Returns the exit status.
int run_simulation(const App& app, const CommandLine& line);

}  // namespace halocart::app::detail
