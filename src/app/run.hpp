#pragma once

#include <memory>
#include <optional>

#include <halocart/app/app.hpp>

#include "app/command_line.hpp"
#include "app/recorder.hpp"

namespace halocart::app::detail {

/// An Error that the command line or the config is to blame for.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// Calls `work`, and turns its Error into a UsageError.
template <class Work>
auto blaming_input(const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

/// One run of an app, from its config to its summary. Nothing on disk changes before all input has
/// been accepted. Collective over MPI_COMM_WORLD.
void run_simulation(const App& app, const CommandLine& line);

}  // namespace halocart::app::detail
