#pragma once

// File operations that throw Error with the path and the system's reason. None is collective.

#include <filesystem>
#include <string>
#include <string_view>

#include <halocart/base/box.hpp>

namespace halocart::detail {

using Path = std::filesystem::path;

/// As in "'out/a.h5'".
std::string quoted(const Path& path);

/// Throws Error with `errno`'s text, as in "cannot open 'a.h5': No such file or directory".
[[noreturn]] void fail_on(std::string_view action, const Path& path);

void require_readable(const Path& path);
/// Refuses a file that is larger than `limit`.
std::string read_file(const Path& path, Index limit);
void make_directories(const Path& directory);

/// Creates the file if need be, and claims disk space for its first `bytes`. MPI-IO may report
/// success on a full disk, or hang; this fails cleanly. Not every file system can do it.
void reserve_space(const Path& path, Index bytes);

/// Returns when the file or directory is on disk.
void sync_to_disk(const Path& path);
/// Puts `from` on disk, then in the place of `to` in one step.
void replace_durably(const Path& from, const Path& to);

}  // namespace halocart::detail
