#pragma once

// Each share of an amount is rounded to a fixed point far below the amount's own last bit, and
// added as two integers. Integers add alike in any order, also through the ghosts. Amounts that are
// much smaller than the largest take a pass of their own, with a finer point, so that they keep
// their digits.

#include <algorithm>
#include <bit>
#include <cmath>

#include "probe/support.hpp"
#include "stencil/exact_terms.hpp"

namespace halocart::detail {

/// The amounts that one pass adds: those above `floor` in size, up to `top`.
struct Band {
  /// No value gets a share of more than so many `particles`, and no weight reaches 2 to the power
  /// `weight_bits`.
  Band(double largest, Index particles, int weight_bits)
      : top(largest),
        exponent(std::ilogb(largest) + 1),
        bits(std::min(exact::slice_bits - 1, 62 - static_cast<int>(std::bit_width(
                                                      static_cast<std::uint64_t>(particles))))),
        floor(std::ldexp(1.0, exponent - std::max(2 * bits - weight_bits - 53, 8))),
        scale_1(std::ldexp(1.0, -exponent / 2)),
        scale_2(std::ldexp(1.0, exponent / 2 - exponent)),
        high(exact::rounder(1023 + exact::fraction_bits + weight_bits - bits)),
        low(exact::rounder(1023 + exact::fraction_bits + weight_bits - 2 * bits)) {}

  /// With this, the high words count the particles that they get a share of.
  static Band for_counting() {
    Band band(1, 1, 0);
    band.top = HUGE_VAL;
    band.floor = band.scale_1 = 0;
    band.extra = 1;
    return band;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool holds(double amount) const {
    return (amount > floor && amount <= top) || (amount < -floor && amount >= -top);
  }

  double top;
  int exponent;
  int bits;  ///< of each word, with room for all particles in one sum
  double floor;
  double scale_1, scale_2;  ///< together they bring the amounts below 1; one factor might overflow
  double high, low;         ///< see exact::extract
  std::int64_t extra = 0;   ///< added to the high word with each share
};

struct DepositSums {
  Band band;
  unsigned long long* words;
  Index y_step, z_step, low_step;

  template <int Most, bool Atomic>
  KOKKOS_FORCEINLINE_FUNCTION void add(const Support& support, double amount) const {
    const double scaled = amount * band.scale_1 * band.scale_2;
    // Copies, which no sum can be taken to overwrite.
    const double high = band.high;
    const double low = band.low;
    const std::int64_t high_zero = exact::bits_of(high) - band.extra;
    const Index apart = low_step;
    for (int k = 0; k < Most && k < support.z.count; ++k) {
      for (int j = 0; j < Most && j < support.y.count; ++j) {
        unsigned long long* row = words + support.y.index[j] * y_step + support.z.index[k] * z_step;
        const double in_row = scaled * support.z.weight[k] * support.y.weight[j];
        for (int i = 0; i < Most && i < support.x.count; ++i) {
          const double share = in_row * support.x.weight[i];
          const double with_high = high + share;
          const double with_low = low + (share - (with_high - high));
          add_word<Atomic>(row + support.x.index[i], exact::bits_of(with_high) - high_zero);
          add_word<Atomic>(row + support.x.index[i] + apart,
                           exact::bits_of(with_low) - exact::bits_of(low));
        }
      }
    }
  }

  template <bool Atomic>
  KOKKOS_FORCEINLINE_FUNCTION static void add_word(unsigned long long* word, std::int64_t amount) {
    if constexpr (Atomic) {
      Kokkos::atomic_add(word, static_cast<unsigned long long>(amount));
    } else {
      *word += static_cast<unsigned long long>(amount);
    }
  }
};

}  // namespace halocart::detail
