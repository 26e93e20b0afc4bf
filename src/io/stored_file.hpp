#pragma once

#include <memory>
#include <span>
#include <vector>

#include <halocart/geometry/interpolation.hpp>
#include <halocart/io/checkpoint.hpp>

#include "io/files.hpp"

namespace halocart::detail {

/// A checkpoint or snapshot that this process reads by itself, with no grid and no Kokkos. Indices
/// count the values that the file holds. A point has its components together, and a complex value
/// is two numbers. Only `verify` is collective, and only it checks the values.
class StoredFile {
 public:
  /// Throws Error unless the metadata are sound.
  explicit StoredFile(Path path);

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] const FileInfo& info() const { return info_; }
  [[nodiscard]] const FieldInfo& field(const std::string& name) const;
  [[nodiscard]] std::vector<double> coordinates(const FieldInfo& field, int axis) const;

  /// Throws DamagedFile on every rank unless the values have their checksum.
  void verify(MPI_Comm comm, const FieldInfo& field) const;

  /// Number is double, or long double to hold 64-bit integers.
  template <class Number>
  [[nodiscard]] std::vector<Number> read(const FieldInfo& field, const Box& box) const;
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

/// What probes would give on the field that was saved, bit for bit. It reads only the values around
/// the points. Throws Error where a point is outside, or a snapshot lacks a value that it needs.
std::vector<double> sample_stored(const StoredFile& file, const FieldInfo& field,
                                  std::span<const Point> points, Interpolation method);

}  // namespace halocart::detail
