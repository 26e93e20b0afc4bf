#pragma once

// All of a file but the fields' values. One process reads and writes it, so that a failure here
// cannot leave ranks waiting inside HDF5.

#include <algorithm>

#include <halocart/io/checkpoint.hpp>

#include "base/text.hpp"
#include "io/wall_header.hpp"

namespace halocart::detail {

/// The kinds of file.
inline constexpr const char* checkpoint_kind = "checkpoint";
inline constexpr const char* snapshot_kind = "snapshot";

/// A checksum of the step, the time and the user's values.
std::uint64_t checksum_of_metadata(const Metadata& metadata);

inline bool have_same_checksums(const std::vector<FieldInfo>& a, const std::vector<FieldInfo>& b) {
  return std::ranges::equal(a, b, {}, &FieldInfo::checksum, &FieldInfo::checksum);
}

/// Makes the file, with disk space reserved for the values, which are yet to be written.
void write_header(const Path& path, const FileInfo& info, const std::vector<StoredWall>& walls);
/// Puts the checksums in, once the values are written.
void seal_header(const Path& path, const FileInfo& info, const std::vector<StoredWall>& walls);

/// Throws Error where the file is missing or newer, and DamagedFile where it is anything else.
FileInfo read_header(const Path& path);

/// Throws Error, with the names that the file has.
const FieldInfo& field_named(const FileInfo& file, const std::string& name, const Path& path);
/// Throws Error where a snapshot holds only some of the field's values.
void require_whole(const FileInfo& file, const FieldInfo& field, const Path& path);
/// All values that the field has on its grid.
Index3 values_of(const FileInfo& file, Location location);
/// Where the values that the file holds are, along one axis.
std::vector<double> coordinates_of(const FileInfo& file, const FieldInfo& field, int axis);

template <class... Parts>
[[noreturn]] void fail_damaged(const Path& path, const Parts&... how) {
  throw DamagedFile(text(quoted(path), " is damaged", how...));
}

/// Its fields, and the columns of its particles.
std::vector<FieldInfo> datasets_of(const FileInfo& file);

}  // namespace halocart::detail
