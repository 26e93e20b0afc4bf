#pragma once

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
  /// Much faster than term by term. It overwrites the terms.
  void add_all(std::span<double> terms);
  /// Takes another sum's words, each below 2^62 in size.
  void add_words(const Words& others);
  [[nodiscard]] const Words& words() const { return words_; }

  void carry();
  /// The nearest double, ties to even. Infinities and NaN count as in IEEE addition.
  [[nodiscard]] double rounded() const;

 private:
  struct AddWord;

  Words words_{};
  std::int64_t additions_ = 0;  ///< since the last carry
};

}  // namespace halocart::detail
