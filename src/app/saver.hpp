#pragma once

#include <optional>
#include <vector>

#include <halocart/app/simulation.hpp>

#include "app/clock.hpp"
#include "app/library.hpp"
#include "app/output_directory.hpp"

namespace halocart::app::detail {

/// All fields of a simulation that a checkpoint holds.
std::vector<AnyField> saved_fields(const Simulation& simulation);

/// Writes a run's checkpoints and snapshots, at the clock's step.
class Saver {
 public:
  /// `notes` go into the metadata of every file.
  Saver(const Simulation& simulation, const Clock& clock, const OutputSettings& output,
        UserData notes);

  /// Makes the snapshots and their index those of a run that has come up to here, and returns the
  /// new names of any that had to give way. For rank 0, and not collective.
  [[nodiscard]] std::vector<Path> rewind_snapshots() const;

  // Both are collective.
  void write_snapshot();
  void write_checkpoint();

  /// Where the files are. For rank 0, and not collective.
  void print_results() const;

 private:
  [[nodiscard]] Metadata metadata() const;

  const Simulation& simulation_;
  const Clock& clock_;
  const OutputSettings& output_;
  OutputDirectory directory_;
  UserData notes_;
  Snapshots snapshots_;
  std::optional<Path> last_checkpoint_;
};

}  // namespace halocart::app::detail
