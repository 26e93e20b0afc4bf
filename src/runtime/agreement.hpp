#pragma once

// Turning what one rank finds into the same outcome on all. All but abort_job are collective.

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include <mpi.h>

#include <halocart/runtime/agree.hpp>

namespace halocart::detail {

void broadcast_bytes(MPI_Comm comm, void* bytes, std::size_t count, int root);

/// A number, a string, or a vector of numbers.
template <class T>
void broadcast(MPI_Comm comm, T& value, int root = 0) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    broadcast_bytes(comm, &value, sizeof(T), root);
  } else {
    std::size_t size = value.size();
    broadcast(comm, size, root);
    value.resize(size);
    broadcast_bytes(comm, value.data(), size * sizeof(value[0]), root);
  }
}

bool same_on_all_ranks(MPI_Comm comm, std::uint64_t checksum);

/// Throws Error unless all ranks are in the call `what`, with the same checksum of its arguments.
void require_same_call(MPI_Comm comm, std::string_view what, std::uint64_t arguments);

/// Whether all ranks come here within some seconds. If not, the job can only be aborted.
bool all_ranks_arrive(MPI_Comm comm);

/// For failures that the other ranks cannot be told of.
[[noreturn]] void abort_job(std::string_view message);

/// For work that may fail on one rank, such as growing a buffer, where no step pays for agreeing.
inline void or_abort(FunctionRef<void()> work) {
  try {
    work();
  } catch (const Error& error) {
    abort_job(error.what());
  }
}

}  // namespace halocart::detail
