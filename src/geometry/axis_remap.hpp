#pragma once

// Moves a line of values from one axis to another over the same range.
//
// A value counts as the mean over its volume: its cell, or on a face the stretch between the
// centres or the wall beside it. Within that volume it gets a limited slope, and a new value is the
// mean of that over its own volume. So the integral stays, and no value lies beyond those that it
// is made from.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "geometry/geometry.hpp"

namespace halocart::detail {

/// Says how two grids' domains differ, if they do.
std::optional<std::string> other_domain(const Axes& from, const Axes& to);
bool have_same_cells(const GridAxis& a, const GridAxis& b);

/// The indices from `first` up to `last`.
struct Stretch {
  Index first = 0, last = 0;
};

struct Bounds {
  double lowest, highest;
};

class AxisRemap {
 public:
  /// The old values that some new ones need. On a periodic axis they may lie beyond its ends.
  static Stretch sources_of(const GridAxis& from, const GridAxis& to, bool staggered,
                            Stretch targets);

  AxisRemap(const GridAxis& from, const GridAxis& to, bool staggered, Stretch targets);

  /// `line` has those old values. A cell at a wall has a neighbour on one side only, so its slope
  /// is held to the `bounds` of the whole field instead.
  void average(std::span<const double> line, const Bounds& bounds, std::span<double> result);
  /// Takes the old value whose volume holds the new one's position.
  void pick(std::span<const double> line, std::span<double> result) const;

 private:
  struct Volume {
    double coordinate, half_width;
  };
  struct Overlap {
    Index source;   ///< its place in the line
    double weight;  ///< its part of the new volume
    double offset;  ///< of its middle from that of the old volume
  };
  struct Ramp {
    double slope;
    Bounds bounds;
  };

  [[nodiscard]] Ramp ramp_at(std::span<const double> line, Index n, const Bounds& bounds) const;

  bool staggered_;
  std::vector<Volume> volumes_;  ///< of the line's values
  std::vector<Overlap> overlaps_;
  std::vector<Index> ends_;  ///< of each new value's overlaps
  std::vector<Index> nearest_;
  std::vector<Ramp> ramps_;
};

}  // namespace halocart::detail
