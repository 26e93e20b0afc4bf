#pragma once

#include <cstdint>
#include <vector>

#include <halocart/geometry/interpolation.hpp>

#include "field/field_state.hpp"

namespace halocart::detail {

/// What point sources add to the values that this rank stores, at one location. Each value gets its
/// shares in input order from the one rank that stores it, so the split cannot show.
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

  [[nodiscard]] bool planned() const { return !targets_.values.empty(); }
  void clear() { targets_.values.clear(); }
  /// Points outside the domain are passed over.
  void plan(const FieldState& field, const std::vector<Point>& points, Interpolation method);

  /// `amounts` has the field's numbers for each point, in device memory.
  void add_to(const FieldState& field, const double* amounts) const;

 private:
  Table<Share> shares_;
  Table<Target> targets_;  ///< and one more, to end the last one's shares
};

}  // namespace halocart::detail
