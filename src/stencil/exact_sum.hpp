#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace halocart::detail {

/// The exact sum of doubles, so their order cannot matter. It is one long fixed-point number, from
/// the least subnormal up, in 32-bit digits that have room for carries.
///
/// It consists of int64 words alone: after `carry`, sums are merged by adding the words.
class ExactSum {
 public:
  void add(double term);
  /// Much faster than term by term. It overwrites the terms.
  void add_all(std::span<double> terms);

  void carry();
  /// The nearest double, ties to even. Infinities and NaN count as in IEEE addition.
  [[nodiscard]] double rounded() const;

 private:
  /// Adds `multiple * 2^(bit - 1074)`.
  void add_scaled(std::int64_t multiple, int bit);
  bool extract(std::span<double> terms);

  std::array<std::int64_t, 68> digits_{};
  std::int64_t nans_ = 0;
  std::int64_t positive_infinities_ = 0;
  std::int64_t negative_infinities_ = 0;
  std::int64_t additions_ = 0;  ///< since the last carry
};

}  // namespace halocart::detail
