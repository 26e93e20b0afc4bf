#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <halocart/io/checkpoint.hpp>

#include "io/files.hpp"

namespace halocart::detail {

/// As in "checkpoint_000000500.h5".
std::string numbered_name(std::string_view kind, std::int64_t step);
/// The steps of the directory's files with such names, newest first.
std::vector<std::int64_t> numbered_steps(const Path& directory, std::string_view kind);

/// The XDMF file that lists a directory's snapshots. It is replaced in one step, so a viewer or a
/// kill always finds it whole. One process uses it.
class SnapshotIndex {
 public:
  explicit SnapshotIndex(Path directory) : directory_(std::move(directory)) {}

  [[nodiscard]] Path path() const { return directory_ / "snapshots.xdmf"; }

  /// Lists the sound snapshots before `step`. Where there is none, there is no index.
  void end_before(std::int64_t step);
  /// Lists those before a new one, and that one.
  void end_with(const FileInfo& snapshot);

 private:
  void keep_before(std::int64_t step);
  void write() const;

  Path directory_;
  bool scanned_ = false;
  std::map<std::int64_t, std::string> entries_;
};

}  // namespace halocart::detail
