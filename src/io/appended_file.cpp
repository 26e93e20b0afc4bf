#include "io/appended_file.hpp"

#include <cerrno>

#include <fcntl.h>
#include <unistd.h>

namespace halocart::detail {

Index AppendedFile::open() {
  file_ = std::make_unique<Descriptor>(path_, O_WRONLY | O_CREAT | O_APPEND);
  return lseek(*file_, 0, SEEK_END);
}

void AppendedFile::append(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = write(*file_, bytes.data(), bytes.size());
    if (written < 0) fail_on("write", path_);
    bytes.remove_prefix(written);
  }
}

void AppendedFile::sync() const {
  if (fsync(*file_) != 0 && errno != EINVAL) fail_on("sync", path_);
}

}  // namespace halocart::detail
