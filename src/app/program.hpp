#pragma once

#include <string>

#include <halocart/base/error.hpp>
#include <halocart/detail/base/function_ref.hpp>

#include "app/library.hpp"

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

/// The library and its version, in one line.
std::string mpi_name();

/// Runs `work` on all ranks of a running MPI. Returns its status, or prints its exception once and
/// returns 1, or 2 for a UsageError. `program` is main's first argument.
int run_reporting_errors(const std::string& program, FunctionRef<int()> work);

}  // namespace halocart::app::detail
