#pragma once

#include <optional>
#include <vector>

#include <halocart/app/simulation.hpp>
#include <halocart/io/background_writer.hpp>

#include "app/clock.hpp"
#include "app/library.hpp"
#include "app/retention.hpp"

namespace halocart::app::detail {

/// All fields of a simulation that a checkpoint holds.
std::vector<AnyField> saved_fields(const Simulation& simulation);
/// Those, and the derived ones.
std::vector<AnyField> all_fields(const Simulation& simulation);

/// Writes a run's checkpoints and snapshots, at the clock's step.
class Saver {
 public:
  /// `notes` go into the metadata of every file.
  Saver(const Simulation& simulation, const Clock& clock, const OutputSettings& output,
        const OutputDirectory& directory, Derivation& derivation, UserData notes);

  /// Makes the snapshots and their index those of a run that has come up to here, and returns the
  /// new names of any that had to give way. For rank 0, and not collective.
  [[nodiscard]] std::vector<Path> rewind_snapshots(const std::optional<Path>& named) const;
  /// Takes over the directory's checkpoints, but for the one that the user has `named`. For rank 0,
  /// and not collective.
  void inherit_checkpoints(const std::optional<Path>& named);

  // These are collective. With `more_steps`, a file may be written in the background.
  void write_snapshot(bool more_steps);
  void write_checkpoint(bool more_steps);
  /// Completes such a file if it is ready, or else with `waits` when it is.
  void complete(bool waits);
  /// Follows the last step.
  void finish();

  [[nodiscard]] bool is_writing() const { return under_way_.has_value(); }
  /// The time from the start of a checkpoint until it had its name.
  [[nodiscard]] double longest_checkpoint() const { return longest_checkpoint_; }

  /// Where the files are. For rank 0, and not collective.
  void print_results() const;

 private:
  struct File {
    std::optional<std::int64_t> checkpoint_step;
    double started_at = clock_seconds();
  };

  [[nodiscard]] Metadata metadata() const;
  /// `in_background` and `now` are the two ways to write it. The first returns whether it could.
  void write(const File& file, bool more_steps, FunctionRef<bool()> in_background,
             FunctionRef<void()> now);
  void note_written(const File& file);

  const Simulation& simulation_;
  const Clock& clock_;
  const OutputSettings& output_;
  const OutputDirectory& directory_;
  Derivation& derivation_;
  MPI_Comm comm_;
  std::optional<Retention> retention_;  ///< on rank 0
  UserData notes_;
  Snapshots snapshots_;
  std::optional<Path> last_checkpoint_;
  double longest_checkpoint_ = 0;
  bool has_lacked_memory_ = false;
  std::optional<File> under_way_;
  BackgroundWriter background_;
};

}  // namespace halocart::app::detail
