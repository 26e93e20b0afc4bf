#include "app/directory_lock.hpp"

#include <array>
#include <cerrno>
#include <thread>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace halocart::app::detail {

DirectoryLock::DirectoryLock(const Path& directory) : path_(directory / ".lock") {
  // The ranks of a job whose launcher was killed live on for a moment.
  for (int tenths = 0; tenths <= 50; ++tenths) {
    file_ = std::make_unique<Descriptor>(path_, O_RDWR | O_CREAT);
    const bool is_free = flock(*file_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
    // A run that has just ended has removed its file.
    if (is_free && file_->is_named(path_)) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  fail("another run is writing to ", quoted(directory), "; let it end, or set output.directory");
}

DirectoryLock::~DirectoryLock() {
  try {
    if (is_held()) unlink(path_.c_str());
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a file that is left keeps nobody out
  }
}

void DirectoryLock::sign() {
  signature_ = unique_word();
  if (pwrite(*file_, signature_.data(), signature_.size(), 0) != std::ssize(signature_) ||
      fsync(*file_) != 0)
    fail_on("write", path_);
}

bool DirectoryLock::is_held() const {
  if (!file_->is_named(path_)) return false;
  // Opening the file anew makes NFS ask its server. SMB lets only the lock's descriptor read it.
  const Descriptor refreshed(path_, O_RDONLY);
  std::array<char, 64> content{};
  const ssize_t count = pread(*file_, content.data(), content.size(), 0);
  if (count < 0) fail_on("read", path_);
  return std::string_view(content.data(), count) == signature_;
}

}  // namespace halocart::app::detail
