#pragma once

// Spreads point sources over the values around them.

#include <cstdint>
#include <vector>

#include <halocart/geometry/interpolation.hpp>

#include "field/walls.hpp"
#include "probe/places.hpp"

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
  /// One component's part of a call, with the memory that the fields have when it is made.
  struct Addition {
    /// `numbers` has the field's numbers for each point, in device memory. `by` may be null.
    Addition(const FieldState& field, int component, const double* numbers, const FieldState* by);

    std::byte* origin;
    Strides strides;
    const double* amounts;
    Index width;  ///< the amounts for each point
    int scalars;
    bool is_single;
    const std::byte* scale;
    Strides scale_strides;
  };

  /// Points outside the domain are passed over.
  void plan(const FieldState& field, const std::vector<Point>& points, Interpolation method,
            const PrescribedWalls& walls);

  void add(const Addition& addition) const;
  /// The same for the values in a box, on this thread.
  void add_within(const Addition& addition, const Box& box) const;

 private:
  Table<Share> shares_;
  /// The values that get shares, each with its first one; and one more, to end the last one's.
  Table<Place> targets_;
};

}  // namespace halocart::detail
