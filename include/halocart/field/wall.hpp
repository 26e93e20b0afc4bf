#pragma once

#include <cstdint>

namespace halocart {

enum class Wall : std::uint8_t { x_lower, x_upper, y_lower, y_upper, z_lower, z_upper, all };

namespace detail {

/// With `none`, the ghosts are the user's.
enum class WallKind : std::uint8_t { neumann, dirichlet, custom, none, robin };

/// A wall condition without its `g`.
struct WallForm {
  WallKind kind;
  double a = 0, b = 0;  ///< of `robin`
};

}  // namespace detail
}  // namespace halocart
