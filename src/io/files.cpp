#include "io/files.hpp"

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.hpp"

namespace halocart::detail {
Descriptor::Descriptor(const Path& path, int flags)
    : number_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
  if (number_ < 0) fail_on((flags & O_CREAT) != 0 ? "write" : "open", path);
}

Descriptor::~Descriptor() { close(number_); }

bool Descriptor::is_named(const Path& path) const {
  struct stat own{};
  struct stat named{};
  return fstat(number_, &own) == 0 && stat(path.c_str(), &named) == 0 &&
         own.st_dev == named.st_dev && own.st_ino == named.st_ino;
}

std::string quoted(const Path& path) { return text("'", path.string(), "'"); }

void fail_on(std::string_view action, const Path& path) {
  const std::string reason = std::generic_category().message(errno);
  fail("cannot ", action, " ", quoted(path), ": ", reason);
}

void require_readable(const Path& path) {
  char byte = 0;
  if (read(Descriptor(path, O_RDONLY), &byte, 1) < 0) fail_on("read", path);
}

std::string read_file(const Path& path, Index limit) {
  const Descriptor file(path, O_RDONLY);
  const auto require_within_limit = [&](Index bytes) {
    if (bytes > limit)
      fail(quoted(path), " is larger than the limit of ", bytes_text(static_cast<double>(limit)));
  };
  struct stat status{};
  fstat(file, &status);  // a pipe has no size
  require_within_limit(status.st_size);
  std::string content;
  content.reserve(status.st_size);
  std::array<char, 65536> block{};
  while (const ssize_t count = read(file, block.data(), block.size())) {
    if (count < 0) fail_on("read", path);
    content.append(block.data(), count);
    require_within_limit(std::ssize(content));
  }
  return content;
}

void make_directories(const Path& directory) {
  std::error_code error;
  if (!directory.empty()) std::filesystem::create_directories(directory, error);
  if (error) fail("cannot make the directory ", quoted(directory), ": ", error.message());
}

void reserve_space(const Path& path, Index bytes) {
  const Descriptor file(path, O_WRONLY | O_CREAT);
  const std::string action = text("reserve ", bytes_text(static_cast<double>(bytes)), " for");
#ifdef __linux__
  // Not posix_fallocate: where the file system cannot, that writes to every block instead.
  if (fallocate(file, 0, 0, bytes) == 0) return;
  // File systems have many ways to say that they cannot: Lustre's is 524, which has no name.
  if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) fail_on(action, path);
#endif
  std::error_code unknown;
  const std::filesystem::space_info space = std::filesystem::space(path, unknown);
  errno = ENOSPC;
  if (!unknown && space.capacity > 0 && std::cmp_less(space.free, bytes)) fail_on(action, path);
}

void start_sync([[maybe_unused]] const Path& path) {
#ifdef __linux__
  sync_file_range(Descriptor(path, O_RDONLY), 0, 0, SYNC_FILE_RANGE_WRITE);
#endif
}

void sync_to_disk(const Path& path) {
  const Descriptor file(path, O_RDONLY);
  if (fsync(file) != 0 && errno != EINVAL) fail_on("sync", path);
}

Path free_name_beside(const Path& file) {
  Path name = file.string() + ".aside";
  for (int n = 2; std::filesystem::exists(name); ++n) name = text(file.string(), ".aside", n);
  return name;
}

Path set_aside(const Path& file) {
  Path name = free_name_beside(file);
  std::filesystem::rename(file, name);
  return name;
}

void write_file(const Path& path, std::string_view content) {
  replace_file(path, [&](const Path& partial) {
    std::ofstream file(partial, std::ios::binary);
    file << content;
    file.close();
    if (!file) fail_on("write", path);
  });
}

void replace_file(const Path& path, FunctionRef<void(const Path&)> write) {
  const Path partial = partial_of(path);
  try {
    write(partial);
    replace_durably(partial, path);
  } catch (const std::exception&) {
    std::error_code ignored;
    std::filesystem::remove(partial, ignored);
    throw;
  }
}

void replace_durably(const Path& from, const Path& to) {
  sync_to_disk(from);
  if (std::rename(from.c_str(), to.c_str()) != 0) fail_on("write", to);
  sync_to_disk(to.has_parent_path() ? to.parent_path() : Path("."));
}

}  // namespace halocart::detail
