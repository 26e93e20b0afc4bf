#pragma once

// Adds doubles without rounding, so that their order cannot matter.

#include <array>
#include <cstdint>
#include <span>

#include "stencil/exact_terms.hpp"

namespace halocart::detail {

/// The exact sum of doubles, so their order cannot matter. It is one long fixed-point number, from
/// the least subnormal up, in 32-bit digits that have room for carries.
///
/// It consists of int64 words alone: after `carry`, sums are merged by adding the words.
class ExactSum {
 public:
  using Words = std::array<std::int64_t, exact::words>;

  void add(double term);
  /// Much faster than term by term.
  void add_all(std::span<const double> terms);
  /// Takes another sum's words, each below 2^62 in size.
  void add_words(const Words& others);
  [[nodiscard]] const Words& words() const { return words_; }

  void carry();
  /// The nearest double, ties to even. Infinities and NaN count as in IEEE addition.
  [[nodiscard]] double rounded() const;

 private:
  struct AddWord;

  bool add_like_last(std::span<const double> terms);
  void add_any(std::span<const double> terms);

  Words words_{};
  std::int64_t additions_ = 0;  ///< since the last carry
  /// The exponent of a rounder that would have served the last terms; 0 for none.
  std::int64_t last_exponent_ = 0;
};

}  // namespace halocart::detail
