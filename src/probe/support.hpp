#pragma once

// The values around a point, with their weights.

#include <cstdint>

#include <halocart/base/box.hpp>
#include <halocart/base/kokkos.hpp>

namespace halocart::detail {

/// Weights along one axis, by local index. None of them is 0.
struct Taps {
  Kokkos::Array<double, 4> weight;
  Kokkos::Array<std::int32_t, 4> index;
  std::int32_t count;
};

struct Support {
  Taps x, y, z;
  Index point;

  /// No axis has more than `Most` taps. With such a bound the loops unroll.
  template <int Most, class S>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double weighted_sum(const S* origin, Index x_step,
                                                                Index y_step, Index z_step) const {
    // -0 is the one start that adds nothing to any number.
    double in_volume = -0.0;
    for (int k = 0; k < Most && k < z.count; ++k) {
      double in_plane = -0.0;
      for (int j = 0; j < Most && j < y.count; ++j) {
        const S* row = origin + y.index[j] * y_step + z.index[k] * z_step;
        double in_row = -0.0;
        for (int i = 0; i < Most && i < x.count; ++i)
          in_row += x.weight[i] * static_cast<double>(row[x.index[i] * x_step]);
        in_plane += y.weight[j] * in_row;
      }
      in_volume += z.weight[k] * in_plane;
    }
    return in_volume;
  }
};

}  // namespace halocart::detail
