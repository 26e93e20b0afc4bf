#pragma once

#include <array>

#include <halocart/geometry/location.hpp>

namespace halocart::detail {

constexpr bool on_faces(Location location, int axis) {
  return ((static_cast<unsigned>(location) >> static_cast<unsigned>(axis)) & 1U) != 0;
}

/// In the order of Location's values.
inline constexpr std::array<const char*, 8> location_names{"cell",   "x_face", "y_face", "z_edge",
                                                           "z_face", "y_edge", "x_edge", "node"};

constexpr const char* name_of(Location location) {
  return location_names[static_cast<int>(location)];
}

}  // namespace halocart::detail
