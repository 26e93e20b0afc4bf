#pragma once

// File operations that throw Error with the path and the system's reason. None is collective.

#include <filesystem>
#include <string>
#include <string_view>

#include <halocart/base/box.hpp>
#include <halocart/detail/base/function_ref.hpp>

namespace halocart::detail {

using Path = std::filesystem::path;

/// An open file or directory.
class Descriptor {
 public:
  Descriptor(const Path& path, int flags);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  operator int() const { return number_; }
  /// Whether `path` leads to this very file.
  [[nodiscard]] bool is_named(const Path& path) const;

 private:
  int number_;
};

/// As in "'out/a.h5'".
std::string quoted(const Path& path);

/// Throws Error with `errno`'s text, as in "cannot open 'a.h5': No such file or directory".
[[noreturn]] void fail_on(std::string_view action, const Path& path);

void require_readable(const Path& path);
/// Refuses a file that is larger than `limit`.
std::string read_file(const Path& path, Index limit);
void make_directories(const Path& directory);

/// Creates the file if need be, and claims disk space for its first `bytes`. MPI-IO may report
/// success on a full disk, or hang; this fails cleanly. Where the file system cannot reserve, it
/// only looks at the free space.
void reserve_space(const Path& path, Index bytes);

/// Lets the disk begin with what has been written, and does not wait.
void start_sync(const Path& path);
/// Returns when the file or directory is on disk.
void sync_to_disk(const Path& path);
/// Puts `from` on disk, then in the place of `to` in one step.
void replace_durably(const Path& from, const Path& to);

/// NAME.aside, or a like name that is free.
Path free_name_beside(const Path& file);
/// Renames a file to that, and returns it.
Path set_aside(const Path& file);

/// The name under which a file is written until it is whole.
inline Path partial_of(const Path& path) { return path.string() + ".partial"; }
/// `write` makes the file under the name that it is given, which then replaces `path` durably.
void replace_file(const Path& path, FunctionRef<void(const Path&)> write);
void write_file(const Path& path, std::string_view content);

}  // namespace halocart::detail
