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

/// Which files of its first state a run still has to write, where they are due.
struct FirstFiles {
  bool snapshot = true;
  bool checkpoint = false;
};

/// Steps to the end, or until it is told to stop, and prints the summary. Throws Error where a
/// field stops being finite. Returns the exit status. Collective.
int run_loop(const ReadyRun& run, const FirstFiles& first);

}  // namespace halocart::app::detail
