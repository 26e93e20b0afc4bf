#pragma once

#include <cstdint>
#include <map>
#include <memory>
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
///
/// Writing all of a long index for each snapshot would take quadratic time. So the index that is
/// replaced stays as a spare, which then needs only the newest steps added to take its turn again.
class SnapshotIndex {
 public:
  explicit SnapshotIndex(Path directory) : directory_(std::move(directory)) {}
  SnapshotIndex(const SnapshotIndex&) = delete;
  SnapshotIndex& operator=(const SnapshotIndex&) = delete;
  ~SnapshotIndex();

  [[nodiscard]] Path path() const { return directory_ / "snapshots.xdmf"; }

  /// Lists the sound snapshots before `step`. Where there is none, there is no index.
  void end_before(std::int64_t step);
  /// Lists those before a new one, and that one.
  void end_with(const FileInfo& snapshot);

 private:
  void keep_before(std::int64_t step);
  void write();
  [[nodiscard]] Path spare() const { return partial_of(path()); }

  /// A file that this object has written, with the entries up to a step.
  struct Version {
    std::int64_t last_step = -1;
    std::uintmax_t bytes = 0;
    std::unique_ptr<Descriptor> file;  ///< null if there is none, or its entries have changed
  };

  Path directory_;
  bool scanned_ = false;
  std::map<std::int64_t, std::string> entries_;
  Version current_, spare_;
};

}  // namespace halocart::detail
