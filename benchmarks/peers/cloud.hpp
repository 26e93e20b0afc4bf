#pragma once

// The particles that halocart and AMReX are both given: a warm cloud in the periodic unit cube.

#include <array>
#include <cstdint>

namespace peers {

/// Uniform in [0, 1).
inline double drawn(std::int64_t id, int n) {
  auto bits = static_cast<std::uint64_t>(id * 8 + n + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 29U)) * 0xbf58476d1ce4e5b9U;
  return static_cast<double>((bits ^ (bits >> 32U)) >> 11U) * 0x1p-53;
}

/// The position, and then the velocity: up to a quarter of a cell in a step along each axis.
inline std::array<double, 6> cloud_particle(std::int64_t id, int cells) {
  const auto speed = [&](int n) { return (drawn(id, n) - 0.5) / 2 / cells; };
  return {drawn(id, 0), drawn(id, 1), drawn(id, 2), speed(3), speed(4), speed(5)};
}

/// A component of the force, by the index of a cell along the next axis.
inline constexpr double cloud_force(double next_index) { return 1e-8 * next_index; }

}  // namespace peers
