#pragma once

// What the world outside the simulation asks of a run: signals and the wall clock.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include <mpi.h>

#include "app/settings.hpp"

namespace halocart::app::detail {

/// From now on SIGTERM and SIGUSR1 are only noted, and a file past its size limit or a closed pipe
/// gives an error.
/// The first call starts the wall clock.
void catch_signals();

/// Lets all ranks agree, between steps, on what time and signals call for.
class Interruptions {
 public:
  struct Decision {
    std::optional<std::string> stop{};  ///< the reason
    bool checkpoint = false;
    bool terminated = false;  ///< by SIGTERM, which no job script has planned
    bool log_failed = false;  ///< on any rank
  };

  Interruptions(MPI_Comm comm, const TimeSettings& time, const OutputSettings& output);

  /// How many steps may pass before the next `decide`; alike on every rank. It is at least
  /// `wanted`, unless the wall limit is nearer.
  [[nodiscard]] std::int64_t patience(std::int64_t wanted) const {
    return std::max(patience_, std::min(wanted, steps_in_time_));
  }
  /// `steps` have just been taken, in `seconds`. Collective.
  Decision decide(std::int64_t steps, double seconds, double longest_checkpoint, bool log_failed);
  /// Follows each checkpoint.
  void note_checkpoint();

 private:
  MPI_Comm comm_;
  std::optional<double> wall_limit_;
  double checkpoint_seconds_;
  double last_checkpoint_;
  std::int64_t patience_ = 1;
  std::int64_t steps_in_time_ = 1;
};

}  // namespace halocart::app::detail
