#pragma once

// The circular functions and their inverses, for hc::math.

#include <numbers>

#include <halocart/detail/base/series.hpp>

namespace halocart::detail::series {

inline constexpr double pi = std::numbers::pi;
inline constexpr double atan_of_half = 0x1.dac670561bb4fp-2;
/// An angle up to this has fewer than 2^30 quarter turns.
inline constexpr double widest_angle = 1e9;

/// A point on the unit circle.
struct Direction {
  double sine, cosine;
};

template <class T>
HALOCART_INLINE_EVERYWHERE Direction direction_of(double angle) {
  const double x = std::fabs(angle) <= widest_angle ? angle : not_a_number;
  const double rounded = x * (2 / pi) + rounder;
  const double k = rounded - rounder;
  // pi / 2 in parts of 23 bits, whose products with k are exact, and the rest.
  const double r =
      (((x - k * 0x1.921fb4p0) - k * 0x1.4442dp-24) - k * 0x1.846988p-48 - k * 0x1.8cc514p-72) -
      k * 0x1.80dc1cd129025p-95;
  const double z = -(r * r);
  const double odd =
      std::copysign(r + r * z * sum<Over::factorials, 3, last_term<T, 11, 17>, 2>(z), r);
  const double even = 1 + z * sum<Over::factorials, 2, last_term<T, 10, 16>, 2>(z);

  // Each quarter turn swaps the two, and changes a sign.
  const std::uint64_t turns = bits_of(rounded);
  const std::uint64_t swap = (bits_of(odd) ^ bits_of(even)) & (0 - (turns & 1U));
  return {from_bits(bits_of(odd) ^ swap ^ (turns & 2U) << 62U),
          from_bits(bits_of(even) ^ swap ^ ((turns + 1) & 2U) << 62U)};
}

/// The angle whose tangent is `near / far`, where 0 <= near <= far. It is measured from the nearest
/// of the directions with the slopes 0, 1/2 and 1, so that the series is short.
template <class T>
HALOCART_INLINE_EVERYWHERE double angle_in_octant(double near, double far) {
  const double scale = far > 0x1p1000 ? 0.25 : (far < 0x1p-900 ? 0x1p100 : 1);
  const double n = far == infinity ? (near == infinity ? 1 : 0) : scale * near;
  const double d = far == infinity || far == 0 ? 1 : scale * far;
  const double slope = n > 0.72 * d ? 1 : (n > 0.3 * d ? 0.5 : 0);
  const double start = n > 0.72 * d ? pi / 4 : (n > 0.3 * d ? atan_of_half : 0);
  const double t = (n - slope * d) / (d + slope * n);
  const double z = -(t * t);
  return start + (t + t * z * sum<Over::numbers, 3, last_term<T, 15, 29>, 2>(z));
}

template <class T>
HALOCART_INLINE_EVERYWHERE double atan2(double y, double x) {
  const double up = std::fabs(y);
  const double along = std::fabs(x);
  const double least = angle_in_octant<T>(up > along ? along : up, up > along ? up : along);
  const double acute = up > along ? pi / 2 - least : least;
  const double angle = std::copysign(1.0, x) < 0 ? pi - acute : acute;
  return std::isnan(x) || std::isnan(y) ? not_a_number : std::copysign(angle, y);
}

/// The other leg of a right triangle whose longest side is 1.
HALOCART_INLINE_EVERYWHERE double other_leg(double leg) { return std::sqrt((1 - leg) * (1 + leg)); }

}  // namespace halocart::detail::series
