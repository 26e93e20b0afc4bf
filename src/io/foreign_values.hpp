#pragma once

#include <cstddef>
#include <vector>

#include "io/hdf5.hpp"

namespace halocart::detail {

/// What the numbers in a dataset mean, by the conventions of NetCDF and CF that xarray follows:
/// they may be packed by a scale and an offset, and some may stand for missing values.
class Encoding {
 public:
  /// Throws Error unless the dataset holds real or complex numbers.
  explicit Encoding(hid_t dataset);

  /// The doubles for each value: 2 for a complex one.
  [[nodiscard]] int scalars() const { return scalars_; }

  /// Reads `count` values as doubles, with NaN for a missing one.
  [[nodiscard]] std::vector<double> read(hid_t in_file, hsize_t count) const;
  /// The same as values of `type`. Throws Error where one does not fit that.
  [[nodiscard]] std::vector<std::byte> read_as(ValueType type, hid_t in_file, hsize_t count) const;

 private:
  [[nodiscard]] double decoded(double stored) const;

  hid_t dataset_;
  h5::Handle as_doubles_;
  int scalars_ = 1;
  bool holds_integers_ = false;
  bool is_signed_ = false;
  bool is_packed_ = false;
  double scale_ = 1;
  double offset_ = 0;
  double negative_shift_ = 0;  ///< for unsigned numbers that are stored as signed ones
  std::vector<double> missing_;
  double lowest_, highest_;  ///< of the stored numbers that are valid
};

}  // namespace halocart::detail
