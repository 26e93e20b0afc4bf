#pragma once

// Finds, within a kernel, the weights that a probe would have. It leaves out the points whose
// weights depend on a wall's condition.

#include <halocart/detail/particles/columns.hpp>

#include "geometry/axis_rules.hpp"
#include "probe/support.hpp"

namespace halocart::detail {

/// Two neighbouring values of an axis, and the face that is between them or on the first.
struct Gap {
  double lower, upper, face;
};

/// One axis, for a field's values along it.
struct AxisFinder {
  const double* faces;
  const double* nodes;  ///< the values' coordinates, also two beyond each end
  double lower, cells_per_length, rounding;
  int cells;
  int first;            ///< the global index of this rank's first value
  int lowest, highest;  ///< the values that a point may take without meeting a wall
  int period;           ///< where indices wrap within the block, or else 0
  bool staggered;
  bool is_flat;
  const Gap* gaps;   ///< one for each face; those at walls and seams are empty
  double tolerance;  ///< the largest of any cell

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int cell_of(double x) const {
    int low = static_cast<int>((x - lower) * cells_per_length);
    low = low < cells ? low : cells - 1;
    if (faces[low] <= x && x < faces[low + 1]) return low;
    low = 0;
    for (int high = cells; high - low > 1;) {
      const int middle = (low + high) / 2;
      (faces[middle] <= x ? low : high) = middle;
    }
    return low;
  }

  /// Returns false for a point that is left to the host.
  template <int Size>
  KOKKOS_FORCEINLINE_FUNCTION bool find(double x, Taps& taps) const {
    taps = {{{1}}, {{0}}, 1};
    if (is_flat) return true;
    int cell = cell_of(x);
    const int side = face_at(x, faces[cell], faces[cell + 1], rounding);
    if (side >= 0) {
      cell += side;
      x = faces[cell];
      if (cell == cells) return false;
    }
    const int start =
        first_value(Size, cell, side >= 0, x > 0.5 * (faces[cell] + faces[cell + 1]), staggered);
    if (start < lowest || start + Size > highest) return false;
    taps.count = Size;
    for (int n = 0; n < Size; ++n) {
      const int index = start + n - first;
      taps.index[n] = index < 0 ? index + period : index >= period ? index - period : index;
      taps.weight[n] = lagrange_weight(nodes + start, Size, n, x);
    }
    // With constant indices only, so that the taps stay in registers.
    for (int n = Size - 1; n >= 0; --n) {
      if (taps.weight[n] != 0) continue;
      --taps.count;
      for (int m = 0; m + 1 < Size; ++m) {
        if (m < n) continue;
        taps.index[m] = taps.index[m + 1];
        taps.weight[m] = taps.weight[m + 1];
      }
    }
    return true;
  }
};

struct SupportFinder {
  Columns columns;
  AxisFinder x, y, z;

  template <int Size>
  KOKKOS_FORCEINLINE_FUNCTION bool find(Index n, Support& support) const {
    return x.find<Size>(columns.position(0)[n], support.x) &&
           y.find<Size>(columns.position(1)[n], support.y) &&
           z.find<Size>(columns.position(2)[n], support.z);
  }
};

}  // namespace halocart::detail
