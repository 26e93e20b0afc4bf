#pragma once

#include <memory>
#include <string>

#include "app/library.hpp"
#include "internal/files.hpp"

namespace halocart::app::detail {

/// Keeps other runs out of a directory, by a lock on the file .lock in it. A lock on the directory
/// itself would hold on one host only, with NFS and Lustre. Where the lock on the file does not
/// reach other hosts either, the run that signs the file last is the one that goes on.
class DirectoryLock {
 public:
  /// Throws Error where another run has it.
  explicit DirectoryLock(const Path& directory);
  DirectoryLock(const DirectoryLock&) = delete;
  DirectoryLock& operator=(const DirectoryLock&) = delete;
  ~DirectoryLock();

  /// Comes before the run's first change to the directory.
  void sign();
  /// Whether the path still leads to this lock, and no other run has signed it.
  [[nodiscard]] bool is_held() const;

 private:
  Path path_;
  std::unique_ptr<Descriptor> file_;
  std::string signature_;
};

}  // namespace halocart::app::detail
