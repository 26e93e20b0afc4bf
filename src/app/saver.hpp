#pragma once

#include <optional>
#include <vector>

#include <halocart/app/simulation.hpp>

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

  // These are collective.
  void write_snapshot();
  void write_checkpoint();
  /// Follows the last step.
  void finish() const;

  /// Where the files are. For rank 0, and not collective.
  void print_results() const;

 private:
  [[nodiscard]] Metadata metadata() const;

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
};

}  // namespace halocart::app::detail
