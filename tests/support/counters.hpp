#pragma once

#include <cstdint>

#include <mpi.h>

/// Whether even a steady step allocates: with HALOCART_CHECK=1, on a device, and with a Kokkos that
/// allocates for each launch, as version 5 does.
bool steps_allocate();

/// What this process has done so far.
struct Counters {
  std::int64_t allocations;
  std::int64_t allocated_bytes;
  std::int64_t messages;
  std::int64_t neighbour_collectives;
  std::int64_t sent_bytes;  ///< in those messages

  static Counters now();

  template <class Work>
  static Counters during(const Work& work) {
    const Counters before = now();
    work();
    const Counters after = now();
    return {after.allocations - before.allocations, after.allocated_bytes - before.allocated_bytes,
            after.messages - before.messages,
            after.neighbour_collectives - before.neighbour_collectives,
            after.sent_bytes - before.sent_bytes};
  }
};
