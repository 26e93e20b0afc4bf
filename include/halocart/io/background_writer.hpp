#pragma once

#include <limits>
#include <memory>

#include <halocart/io/snapshots.hpp>

namespace halocart {

/// Writes checkpoints and snapshots while the program goes on. A write copies the values and
/// returns, so the fields may change at once. A thread then puts the copy on disk and reads it
/// back. The file gets its name in a later call, and has the bytes and the safety of an ordinary
/// one.
///
/// One file is under way at a time: any further write or read of a checkpoint or snapshot on its
/// grid first waits for it. Whichever call completes a file throws Error on all ranks if that has
/// failed. The memory of the copy is kept for the next. All but making a writer is collective.
class BackgroundWriter {
 public:
  /// A rank's copy may take up to `memory_limit` bytes.
  explicit BackgroundWriter(Index memory_limit = std::numeric_limits<Index>::max());
  BackgroundWriter(const BackgroundWriter&) = delete;
  BackgroundWriter& operator=(const BackgroundWriter&) = delete;
  /// Waits too, but can report a failure only by aborting the job.
  ~BackgroundWriter();

  // Where there is no memory for the copy, these two write as usual, and return false.
  bool write_checkpoint(const std::filesystem::path& path, const StateList& state,
                        const Metadata& metadata = {}, const FileOptions& options = {});
  bool write_snapshot(Snapshots& series, const StateList& state, const Metadata& metadata);

  /// Completes the file if all ranks have written their parts. Returns whether none is under way
  /// now.
  bool poll();
  /// Completes the file.
  void wait();
  /// Gives the file up. An older one of its name stays.
  void cancel();

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace halocart
