#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "app/directory_lock.hpp"
#include "app/library.hpp"
#include "internal/files.hpp"

namespace halocart::app::detail {

/// The files of a run, by their names. It touches no others. One rank uses it, and all of it throws
/// std::exception.
class OutputDirectory {
 public:
  explicit OutputDirectory(Path path) : path_(std::move(path)) {}

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] Path history() const { return path_ / "history.csv"; }
  [[nodiscard]] Path probes(bool hdf5) const { return path_ / (hdf5 ? "probes.h5" : "probes.csv"); }
  [[nodiscard]] Path index() const;
  [[nodiscard]] Path checkpoint(std::int64_t step) const;
  [[nodiscard]] Path snapshot(std::int64_t step) const;

  // The steps that have such a file, newest first.
  [[nodiscard]] std::vector<std::int64_t> checkpoints() const;
  [[nodiscard]] std::vector<std::int64_t> snapshots() const;
  /// Logs, checkpoints, snapshots and their index, sorted.
  [[nodiscard]] std::vector<Path> output() const;

  /// Whether `file` is among the output, under whatever name.
  [[nodiscard]] bool holds(const Path& file) const;

  /// Whether a checkpoint here holds the same state as `file`.
  [[nodiscard]] bool has_state_of(const Path& file) const;

  /// Keeps other runs out while this object lives, where the directory exists. Throws Error where
  /// another run has it.
  void claim();
  [[nodiscard]] bool is_claimed() const { return lock_ != nullptr; }
  /// Follows `claim`, and comes before the first change.
  void take_over() const { lock_->sign(); }
  /// Throws Error where the path no longer leads to that directory, or another run has taken it
  /// over.
  void require_claimed() const;

  void remove_output() const;
  /// Removes what a killed run was writing.
  void remove_unfinished() const;
  /// Copies the logs before they are cut back, and returns the copies' names.
  [[nodiscard]] std::vector<Path> copy_logs_aside() const;
  /// Renames all output, and returns the new names.
  [[nodiscard]] std::vector<Path> set_all_aside() const;
  // A run that goes on from `step` must not come back to later files that are damaged, or from an
  // abandoned course. Both rename them, and return the new names.
  [[nodiscard]] std::vector<Path> set_checkpoints_aside_after(std::int64_t step) const;
  [[nodiscard]] std::vector<Path> set_snapshots_aside_after(std::int64_t step) const;

  // Until its first checkpoint, a run leaves a mark. It proves that the same `run`, started again
  // after a kill, will write the same output anew. So does a restart that changes the run, to tell
  // the next that this output is not that of the checkpoint's run.
  void mark_unsaved(const std::string& run) const;
  void unmark() const;
  [[nodiscard]] bool is_marked_unsaved(const std::string& run) const;

 private:
  [[nodiscard]] std::vector<Path> logs() const;

  Path path_;
  std::unique_ptr<DirectoryLock> lock_;
};

}  // namespace halocart::app::detail
