#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace halocart::app::detail {

/// The files of a run, by their names. It touches no others. One rank uses it, and all of it throws
/// std::exception.
class OutputDirectory {
 public:
  explicit OutputDirectory(std::filesystem::path path) : path_(std::move(path)) {}

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path history() const { return path_ / "history.csv"; }
  [[nodiscard]] std::filesystem::path probes(bool hdf5) const {
    return path_ / (hdf5 ? "probes.h5" : "probes.csv");
  }
  [[nodiscard]] std::filesystem::path checkpoint(std::int64_t step) const;

  /// The steps that have a checkpoint, newest first.
  [[nodiscard]] std::vector<std::int64_t> checkpoints() const;
  /// Logs and checkpoints, sorted.
  [[nodiscard]] std::vector<std::filesystem::path> output() const;

  /// Whether `file` is among the output, under whatever name.
  [[nodiscard]] bool holds(const std::filesystem::path& file) const;

  void remove_output() const;
  /// Copies the logs before they are cut back, and returns the copies' names.
  [[nodiscard]] std::vector<std::filesystem::path> copy_logs_aside() const;
  /// A run that goes on from `step` must not come back to later checkpoints, which are damaged or
  /// from an abandoned course. Renames them, removes half-written ones, and returns the new names.
  [[nodiscard]] std::vector<std::filesystem::path> set_aside_after(std::int64_t step) const;
  /// Removes all but the newest `count` checkpoints; 0 keeps all.
  void keep_newest(std::int64_t count) const;

 private:
  [[nodiscard]] std::vector<std::filesystem::path> logs() const;
  /// The steps of the files named like a checkpoint, followed by `suffix`.
  [[nodiscard]] std::vector<std::int64_t> steps_with(const char* suffix) const;

  std::filesystem::path path_;
};

}  // namespace halocart::app::detail
