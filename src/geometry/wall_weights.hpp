#pragma once

// Interpolation near walls that prescribe a value or a gradient. Such a wall takes the place of the
// farthest value that the method would use, so the order of accuracy stays.

#include <array>
#include <cstdint>

#include "geometry/geometry.hpp"
#include "geometry/weights.hpp"

namespace halocart::detail {

/// Files store these numbers.
enum class Prescribed : std::uint8_t { nothing, value, gradient };
/// What the `g` of a wall stands for.
struct Prescription {
  Prescribed kind = Prescribed::nothing;
  double rate = 0;  ///< of a gradient, which is `g` minus this times the value on the wall

  friend bool operator==(const Prescription&, const Prescription&) = default;
};
/// By axis and side, for one component of a field.
using PrescribedWalls = std::array<std::array<Prescription, 2>, 3>;

struct AxisWeights {
  Weights values;                 ///< none on a wall that prescribes the value
  std::array<double, 2> walls{};  ///< of what the lower and the upper wall prescribe
};

AxisWeights weights_with_walls(const GridAxis& axis, bool staggered, const AxisPoint& point,
                               Interpolation method, const std::array<Prescription, 2>& walls);

/// An interpolated value is the sum over the values that `along` names, plus `part_of_walls`.
///
/// Near an edge of the domain two walls have a say, and they may disagree, as the lid and the side
/// of a cavity do. One of them leads: it is interpolated within its plane as if the other were not
/// there. So a point on a wall reads that wall alone.
struct PointWeights {
  PointWeights(const Axes& axes, Location location, const GridPoint& point, Interpolation method,
               const PrescribedWalls& walls);

  [[nodiscard]] bool uses_walls() const;

  /// `g(wall, index)` is what wall number `2 * axis + side` prescribes there. The index along the
  /// wall's own axis is 0.
  template <class G>
  [[nodiscard]] double part_of_walls(const G& g) const {
    double part = -0.0;  // the one start that adds nothing to any number
    for (int wall = 0; wall < 6; ++wall) {
      const int axis = wall / 2;
      const double weight = along[axis].walls[wall % 2];
      if (weight == 0) continue;
      const int inner = axis == 0 ? 1 : 0;
      const int outer = axis == 2 ? 1 : 2;
      Index3 index{};
      part += weight * within_wall(axis, outer, [&](Index at_outer) {
                index[outer] = at_outer;
                return within_wall(axis, inner, [&](Index at_inner) {
                  index[inner] = at_inner;
                  return g(wall, index);
                });
              });
    }
    return part;
  }

  std::array<AxisWeights, 3> along;
  std::array<Weights, 3> plain;  ///< as without walls; set only if it uses walls
  std::array<double, 3> lead{};  ///< the axis with the greater number leads, or else the later one

 private:
  /// Interpolates what a wall across `normal` prescribes, along another axis.
  template <class Value>
  [[nodiscard]] double within_wall(int normal, int axis, const Value& value_at) const {
    const bool leads = std::pair(lead[normal], normal) > std::pair(lead[axis], axis);
    const Weights& weights = leads ? plain[axis] : along[axis].values;
    // Plain weights add up to 1. Taken as differences, they give a constant back exactly.
    const double base = leads ? value_at(weights.index[0]) : 0;
    double sum = base;
    for (int n = leads ? 1 : 0; n < weights.count; ++n)
      sum += weights.weight[n] * (value_at(weights.index[n]) - base);
    return sum;
  }
};

}  // namespace halocart::detail
