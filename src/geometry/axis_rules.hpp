#pragma once

// The arithmetic that places a point on an axis and weights the values around it. The host does it
// for probes and a device for particles, and both must get the same bits.

#include <halocart/base/box.hpp>
#include <halocart/detail/base/build.hpp>

namespace halocart::detail {

/// Coordinates in a cell that are this close count as the same. `rounding` is that of the whole
/// axis.
HALOCART_INLINE_EVERYWHERE double tolerance_in(double lower_face, double upper_face,
                                               double rounding) {
  const double fraction = 1e-9 * (upper_face - lower_face);
  return fraction < rounding ? rounding : fraction;
}

/// 0 or 1 where `x` counts as being on a cell's lower or upper face, and otherwise -1.
HALOCART_INLINE_EVERYWHERE int face_at(double x, double lower_face, double upper_face,
                                       double rounding) {
  const double below = x - lower_face;
  const double above = upper_face - x;
  const double distance = below < above ? below : above;
  const double tolerance = tolerance_in(lower_face, upper_face, rounding);
  if (distance > tolerance || distance < -tolerance) return -1;
  return below <= above ? 0 : 1;
}

/// The value just below a point in `cell`, or on its lower face. A point on a value belongs to the
/// interval below it.
template <class Integer>
HALOCART_INLINE_EVERYWHERE Integer value_below(Integer cell, bool on_face, bool past_centre,
                                               bool staggered) {
  return cell - (static_cast<Integer>(on_face) |
                 (static_cast<Integer>(!staggered) & static_cast<Integer>(!past_centre)));
}

/// The first of the `size` values that a point takes, away from walls.
template <class Integer>
HALOCART_INLINE_EVERYWHERE Integer first_value(int size, Integer cell, bool on_face,
                                               bool past_centre, bool staggered) {
  // Faces are nearest to the points between two centres, and centres to those between two faces.
  if (size == 1) return value_below(cell, on_face, past_centre, !staggered) + (staggered ? 1 : 0);
  return value_below(cell, on_face, past_centre, staggered) + 1 - size / 2;
}

/// At `x`, the line that is 1 at `node` and 0 at `other`.
HALOCART_INLINE_EVERYWHERE double lagrange_factor(double x, double node, double other) {
  return (x - other) / (node - other);
}

/// At `x`, the polynomial that is 1 at node `n` and 0 at the others.
HALOCART_INLINE_EVERYWHERE double lagrange_weight(const double* nodes, Index size, Index n,
                                                  double x) {
  double weight = 1;
  for (Index m = 0; m < size; ++m) {
    if (m != n) weight *= lagrange_factor(x, nodes[n], nodes[m]);
  }
  return weight;
}

}  // namespace halocart::detail
