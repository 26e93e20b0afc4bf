// The map is a helix in Björn Ottosson's Oklab space, where distance is perceived difference: its
// lightness and hue change at constant rates, and its chroma is the most that sRGB has all along.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tool/picture.hpp"

namespace halocart::tool {
namespace {

std::uint8_t encoded(double light) {
  light = std::clamp(light, 0.0, 1.0);
  const double level =
      light <= 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
  return static_cast<std::uint8_t>(std::lround(255 * level));
}

}  // namespace

Colour colour_at(double fraction) {
  constexpr double chroma = 0.102;
  const double lightness = std::lerp(0.27, 0.96, fraction);
  const double hue = std::lerp(315.0, 104.0, fraction) * std::numbers::pi / 180;
  const double a = chroma * std::cos(hue);
  const double b = chroma * std::sin(hue);
  // The responses of the eye's three kinds of cone.
  const double l = std::pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
  const double m = std::pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
  const double s = std::pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
  return {encoded(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s),
          encoded(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s),
          encoded(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s)};
}

}  // namespace halocart::tool
