#pragma once

#include <cstdint>

namespace halocart {

/// Where on a cell a field's values sit. Face `i` is the lower side of cell `i`; an axis with
/// values on faces has `n + 1` of them between walls, and `n` when it is periodic.
enum class Location : std::uint8_t {
  // Bit a is set where the values are on the faces of axis a.
  cell = 0,
  x_face = 1,
  y_face = 2,
  z_face = 4,
  x_edge = 6,  ///< the edges along x: on y faces and z faces
  y_edge = 5,
  z_edge = 3,
  node = 7
};

}  // namespace halocart
