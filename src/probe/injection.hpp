#pragma once

#include <cstdint>
#include <vector>

#include <halocart/geometry/interpolation.hpp>

#include "field/walls.hpp"

namespace halocart::detail {

/// What point sources add to the values that this rank stores, at one location and between one set
/// of walls. Each value gets its shares in input order from the one rank that stores it, so the
/// split cannot show.
class Injection {
 public:
  struct Share {
    Index point;
    double weight;
  };
  /// Its shares run up to the next target's first.
  struct Target {
    std::int32_t i, j, k;
    Index first_share;
  };

  /// Points outside the domain are passed over.
  void plan(const FieldState& field, const std::vector<Point>& points, Interpolation method,
            const PrescribedWalls& walls);

  /// `amounts` has the field's numbers for each point, in device memory. `scale` may be null.
  void add_to(const FieldState& field, int component, const double* amounts,
              const FieldState* scale) const;

 private:
  Table<Share> shares_;
  Table<Target> targets_;  ///< and one more, to end the last one's shares
};

}  // namespace halocart::detail
