#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <halocart/app/simulation.hpp>
#include <halocart/probe/probes.hpp>

#include "app/clock.hpp"
#include "app/library.hpp"
#include "app/output_directory.hpp"
#include "internal/files.hpp"

namespace halocart::app::detail {

/// Writes a run's logs when they are due. All of it is collective.
class Recorder {
 public:
  struct Seconds {
    double probe_log = 0;
    double history = 0;
  };

  /// The simulation has its first state. Nothing on disk changes yet.
  Recorder(const Grid& grid, const Simulation& simulation, const Clock& clock, ProbeSettings probes,
           const OutputSettings& output, const OutputDirectory& directory, Derivation& derivation);

  /// What the logs on disk hold.
  struct Survey {
    std::int64_t newest = -1;       ///< the step of their last row
    bool comes_again = true;        ///< whether this run will write every row after its step anew
    std::vector<std::string> gaps;  ///< messages on rows that are missing before the clock's step
  };
  /// Throws Error where a restart from a checkpoint with `saved` could not continue them. For rank
  /// 0, and not collective.
  [[nodiscard]] Survey survey(const Metadata& saved) const;
  /// Cuts the logs back to the rows before the clock's step.
  void start();

  /// Adds the probes to an app's step, so that its runs need not end at each sample. For null, and
  /// for derived fields or an interval, `record` samples them.
  void sample_in(Program* step, const Steps& steps);
  /// How many steps from now something is due.
  [[nodiscard]] std::int64_t steps_to_next() const;
  /// Records what is due at the clock's step. Returns false to say that a number was not finite.
  bool record();
  /// The first step at which a probe read NaN or infinity.
  [[nodiscard]] std::optional<std::int64_t> first_non_finite() const { return first_non_finite_; }
  /// Whether a log has failed on this rank, for which `flush` would throw. Not collective.
  [[nodiscard]] bool has_failed() const { return failure_.has_value(); }
  /// Puts every row so far on disk.
  void flush();
  void finish();

  /// What a later run, or the tool, must know of the probes.
  [[nodiscard]] UserData notes() const;

  /// The last probe values, the files and where they are. For rank 0, and not collective.
  void print_results() const;
  [[nodiscard]] const Seconds& seconds() const { return seconds_; }

 private:
  void log(Log* to, std::int64_t step, double time, std::span<const double> values);
  void sample_probes();
  /// Keeps the chosen ones among the probes' numbers.
  void take_values(std::span<const double> all);
  void log_probes(double time);
  void follow_logs();

  MPI_Comm comm_;
  const Simulation& simulation_;
  const Clock& clock_;
  Derivation& derivation_;
  ProbeSettings probe_settings_;
  Cadence history_cadence_;
  const OutputDirectory& directory_;
  std::optional<Probes> probes_;
  std::int64_t probes_checksum_ = 0;  ///< of where and how they read, which a CSV log does not say
  std::vector<double> sampled_;
  std::vector<double> values_;
  std::int64_t sampled_step_ = 0;
  /// The steps after which a run must end for the probes: those of one sample, or in a Program, of
  /// as many as its window may hold.
  Cadence probe_period_;
  bool probes_finite_ = true;  ///< since `record` last said so
  std::optional<std::int64_t> first_non_finite_;
  // On rank 0 only.
  std::unique_ptr<Log> probe_log_;
  std::unique_ptr<Log> history_log_;
  /// What went wrong in a log. The others learn of it when they next agree on whether to stop.
  std::optional<std::string> failure_;
  double followed_at_ = 0;

  Seconds seconds_;
};

}  // namespace halocart::app::detail
