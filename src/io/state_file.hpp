#pragma once

// What writing checkpoints and snapshots has in common. All of it is collective.

#include <functional>
#include <vector>

#include "io/field_data.hpp"
#include "io/particle_data.hpp"
#include "io/replacing.hpp"
#include "io/shared_directory.hpp"
#include "io/stored_wall.hpp"

namespace halocart::detail {

/// In a grid's workspace: what completes the file that a BackgroundWriter has under way, if any.
struct FileInFlight {
  std::function<void()> finish;
};
/// So that a grid's files appear, and are read, in the order of the calls.
void finish_file_in_flight(GridState& grid);

/// In a grid's workspace: each ProbeLog, and what puts its rows on disk before a checkpoint.
struct OpenLogs {
  std::vector<std::pair<const void*, std::function<void()>>> flushes;
};

/// The state's grid, with no file under way. Throws Error unless the ranks agree on the call, and
/// HDF5 takes the names.
Grid agreed_grid(const char* call, const Path& path, const StateList& state);

/// A file that is to be written.
struct WriteJob {
  Grid grid;
  Path path;
  const char* kind;
  Metadata metadata;
  std::vector<Extract> extracts;
  std::vector<SortedParticles> particles;
  Hints hints;
  /// The file gets its name only if this does not throw.
  std::function<void(const WrittenFile&)> approve = [](const WrittenFile&) {};
  std::function<void(const WrittenFile&)> afterwards = [](const WrittenFile&) {};
};

WriteJob checkpoint_job(const Path& path, const StateList& state, const Metadata& metadata,
                        const FileOptions& options);

/// Such a file under its preliminary name, with its header and its space on disk. Unless it is
/// committed, it is removed with this object.
class StateDraft {
 public:
  explicit StateDraft(WriteJob given);

  [[nodiscard]] const Path& path() const { return draft_.path(); }

  /// Writes the values through MPI-IO, reads them back, and commits.
  void write_now();
  /// Puts the checksums of `header` and `walls` in, once the values are on disk.
  void seal() const;
  void commit(const NonFinite& non_finite) const;

  /// Its extracts and particles are in the order of the header's.
  WriteJob job;
  GridState& grid;
  FileInfo header;
  std::vector<StoredWall> walls;

 private:
  [[nodiscard]] NonFinite read_back() const;

  SharedDraft draft_;
};

[[noreturn]] void fail_reading_back(std::string_view reason);

}  // namespace halocart::detail
