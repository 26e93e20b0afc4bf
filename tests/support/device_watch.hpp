#pragma once

// Watches an emulated device through Kokkos's hooks for tools.

#include <string>
#include <vector>

/// With the address sanitizer, makes the emulated device's memory an error to touch, except during
/// a kernel or a deep copy. Call it once, after Kokkos has started.
void watch_device();

/// Adds to what `events_during` returns.
void note_event(const char* name);
void start_noting_events();
std::vector<std::string> stop_noting_events();

/// The labels of the kernels and the names of the MPI calls, in their order.
template <class Work>
std::vector<std::string> events_during(const Work& work) {
  start_noting_events();
  work();
  return stop_noting_events();
}
