#pragma once

// Notes the order of a device's launches and of MPI's calls.

#include <string>
#include <vector>

/// Adds to what `events_during` returns.
void note_event(std::string name);
void start_noting_events();
std::vector<std::string> stop_noting_events();

/// The labels of the kernels and the names of the MPI calls, in their order. Labels in the side
/// stream start with "side: ".
template <class Work>
std::vector<std::string> events_during(const Work& work) {
  start_noting_events();
  work();
  return stop_noting_events();
}
