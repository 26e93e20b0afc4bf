#pragma once

// Minima and maxima as the largest of some integers, which compare alike in any order.

#include "stencil/exact_terms.hpp"

namespace halocart::detail {

/// Maps the bits of doubles to integers in the same order, with -0 below 0, and back.
HALOCART_EVERYWHERE constexpr std::int64_t ordered(std::int64_t bits) {
  return bits ^ ((bits >> 63) & INT64_MAX);
}

/// `flip` is -1 for a minimum and 0 for a maximum. NaN beats everything.
HALOCART_EVERYWHERE inline std::int64_t key_of(double term, std::int64_t flip) {
  // In integers alone, so that a loop over it vectorises.
  constexpr std::int64_t infinity = std::int64_t{exact::special_exponent} << exact::fraction_bits;
  const std::int64_t bits = exact::bits_of(term);
  const std::int64_t key = ordered(bits) ^ flip;
  return (bits & INT64_MAX) > infinity ? INT64_MAX : key;
}
HALOCART_EVERYWHERE inline std::int64_t key_of(std::int64_t term, std::int64_t flip) {
  return term ^ flip;
}

}  // namespace halocart::detail
