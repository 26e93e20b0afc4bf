#pragma once

#include <compare>
#include <memory>
#include <span>
#include <vector>

#include <halocart/geometry/interpolation.hpp>
#include <halocart/io/checkpoint.hpp>

#include "io/files.hpp"
#include "io/stored_wall.hpp"

namespace halocart::detail {

/// Holds a number of any field's type exactly, as `value + rest`. A double lacks 11 bits for the
/// largest integers, and on ARM Macs so does a long double. The numbers of one field compare as
/// their sums do.
struct StoredNumber {
  double value = 0;
  int rest = 0;  ///< the lowest 11 bits of a 64-bit integer, and otherwise 0

  friend auto operator<=>(const StoredNumber&, const StoredNumber&) = default;
};

/// A checkpoint or snapshot that this process reads by itself, with no grid and no Kokkos. Indices
/// count the values that the file holds. A point has its components together, and a complex value
/// is two numbers. Only the calls that verify check values, and only those with a communicator need
/// MPI.
class StoredFile {
 public:
  /// Throws Error unless the metadata are sound.
  explicit StoredFile(Path path);

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] const FileInfo& info() const { return info_; }
  [[nodiscard]] const FieldInfo& field(const std::string& name) const;
  [[nodiscard]] std::vector<double> coordinates(const FieldInfo& field, int axis) const;
  /// Their `values` can be read like a field's.
  [[nodiscard]] std::vector<StoredWall> walls(const FieldInfo& field) const;

  /// Throws DamagedFile on every rank unless the field's values and walls have their checksums.
  /// Returns how many of the field's numbers are NaN or infinite.
  // NOLINTNEXTLINE(modernize-use-nodiscard): a failure throws, so the count may be dropped
  Index verify(MPI_Comm comm, const FieldInfo& field) const;
  void verify_walls(MPI_Comm comm, const FieldInfo& field) const;
  /// As `verify`, by this process alone.
  void verify_alone(const FieldInfo& field) const;

  /// All values, in the field's own type.
  void read_into(const FieldInfo& field, void* values) const;
  [[nodiscard]] std::vector<double> read(const FieldInfo& field, const Box& box) const;
  /// The same without rounding 64-bit integers.
  [[nodiscard]] std::vector<StoredNumber> read_exactly(const FieldInfo& field,
                                                       const Box& box) const;
  /// The points with these offsets from the first.
  [[nodiscard]] std::vector<double> read(const FieldInfo& field,
                                         std::span<const Index> offsets) const;

 private:
  struct Open;

  Path path_;
  FileInfo info_;
  std::shared_ptr<Open> open_;
};

int numbers_per_point(const FieldInfo& field);

/// The user value in which an app notes how its probes interpolate.
inline constexpr const char* interpolation_key = "halocart.interpolation";
/// The method of that name. Without a name it is the one that the file notes, or else linear.
Interpolation interpolation_for(const FileInfo& file, std::string name);

/// What probes would give on the field that was saved, bit for bit. It reads only the values around
/// the points. Throws Error where a point is outside, or a snapshot lacks a value that it needs.
std::vector<double> sample_stored(const StoredFile& file, const FieldInfo& field,
                                  std::span<const Point> points, Interpolation method);

}  // namespace halocart::detail
