// Counts what the program asks of the heap and of MPI.

#include "support/counters.hpp"

#include <atomic>
#include <cstdlib>
#include <new>

#include "base/execution.hpp"
#include "base/tuning.hpp"
#include "support/device_watch.hpp"

namespace {

std::atomic<std::int64_t> allocations = 0;
std::atomic<std::int64_t> allocated_bytes = 0;
std::int64_t messages = 0;
std::int64_t neighbour_collectives = 0;
std::int64_t sent_bytes = 0;

}  // namespace

Counters Counters::now() {
  return {::allocations, ::allocated_bytes, ::messages, ::neighbour_collectives, ::sent_bytes};
}

bool steps_allocate() {
  if (halocart::detail::tuning().check || halocart::detail::fields_on_device()) return true;
  const auto launch = [] { halocart::detail::run_tasks("empty", 1, [](halocart::Index) {}); };
  launch();
  return Counters::during(launch).allocations > 0;
}

[[gnu::noinline]] void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  allocated_bytes += static_cast<std::int64_t>(bytes);
  return std::malloc(bytes == 0 ? 1 : bytes);
}
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  std::free(memory);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the names differ between MPIs
extern "C" int MPI_Isend(const void* values, int count, MPI_Datatype type, int to, int tag,
                         MPI_Comm comm, MPI_Request* request) {
  ++messages;
  int size = 0;
  PMPI_Type_size(type, &size);
  sent_bytes += std::int64_t{count} * size;
  note_event("MPI_Isend");
  return PMPI_Isend(values, count, type, to, tag, comm, request);
}

extern "C" int MPI_Wait(MPI_Request* request, MPI_Status* status) {
  note_event("MPI_Wait");
  return PMPI_Wait(request, status);
}

extern "C" int MPI_Neighbor_alltoallv(const void* out, const int* out_counts, const int* out_starts,
                                      MPI_Datatype out_type, void* in, const int* in_counts,
                                      const int* in_starts, MPI_Datatype in_type, MPI_Comm comm) {
  ++neighbour_collectives;
  return PMPI_Neighbor_alltoallv(out, out_counts, out_starts, out_type, in, in_counts, in_starts,
                                 in_type, comm);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
