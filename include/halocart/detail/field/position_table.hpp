#pragma once

// Makes a point's Position from tables of the three axes.

#include <halocart/detail/base/build.hpp>
#include <halocart/geometry/position.hpp>

namespace halocart::detail {

/// One axis of a field's block, by local index.
struct AxisTable {
  const double* coordinate;
  const double* width;
  const double* gap;  ///< to the previous value
  Index first;        ///< the global index of local index 0
  Index values;       ///< in the whole domain
  bool periodic;

  /// The global index of the stored value that is nearest to a ghost.
  [[nodiscard]] HALOCART_EVERYWHERE Index nearest(Index local) const {
    const Index global = first + local;
    if (periodic) return (global % values + values) % values;
    if (global < 0) return 0;
    return global < values ? global : values - 1;
  }
};

struct PositionTable {
  AxisTable x, y, z;

  /// Once this is inlined, only the members that a kernel uses are loaded.
  [[nodiscard]] HALOCART_INLINE_EVERYWHERE Position at(Index i, Index j, Index k) const {
    return {x.first + i,     y.first + j, z.first + k,  x.coordinate[i], y.coordinate[j],
            z.coordinate[k], x.width[i],  y.width[j],   z.width[k],      x.gap[i],
            y.gap[j],        z.gap[k],    x.gap[i + 1], y.gap[j + 1],    z.gap[k + 1]};
  }

  [[nodiscard]] HALOCART_EVERYWHERE Position at_ghost(Index i, Index j, Index k) const {
    Position position = at(i, j, k);
    position.i = x.nearest(i);
    position.j = y.nearest(j);
    position.k = z.nearest(k);
    return position;
  }
};

struct FieldState;

/// For kernels, and for the host.
PositionTable device_positions(const FieldState& field);
PositionTable host_positions(const FieldState& field);
AxisTable host_axis(const FieldState& field, int axis);

}  // namespace halocart::detail
