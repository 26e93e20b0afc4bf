#pragma once

// Work that can fail on some ranks, with an outcome that all share.

#include <mpi.h>

#include <halocart/base/error.hpp>
#include <halocart/detail/base/function_ref.hpp>

namespace halocart {

/// Calls `work()`, which must not communicate. Where it throws on any rank, all throw Error with
/// the message of the lowest such rank. Collective.
void agree(MPI_Comm comm, detail::FunctionRef<void()> work);

/// As `agree`, for work that rank 0 does alone, such as writing a file of your own.
void on_root(MPI_Comm comm, detail::FunctionRef<void()> work);

}  // namespace halocart
