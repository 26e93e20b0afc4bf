#pragma once

#include "app/recorder.hpp"
#include "app/saver.hpp"

namespace halocart::app::detail {

/// A run that is ready to take steps.
struct ReadyRun {
  Simulation& simulation;
  Clock& clock;
  const TimeSettings& time;
  const OutputSettings& output;
  Recorder& recorder;
  Saver& saver;
};

/// Steps to the end, or until it is told to stop, and prints the summary. `restarted` says that the
/// first state is on disk. Throws Error where a field stops being finite. Collective.
void run_loop(const ReadyRun& run, bool restarted);

}  // namespace halocart::app::detail
