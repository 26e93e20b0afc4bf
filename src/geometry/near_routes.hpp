#pragma once

// Cuts a halo's routes down to the values around some points.

#include <deque>
#include <vector>

#include <halocart/geometry/interpolation.hpp>

#include "geometry/routes.hpp"

namespace halocart::detail {

/// Every rank must be given the same points. Both ends of a route then cut it alike, without a
/// message. It keeps its memory when the points change.
class NearRoutes {
 public:
  NearRoutes(const Geometry& geometry, const Parts& part, Interpolation method);

  void clear();
  void add(const GridPoint& point);

  /// What interpolation at the points may need of `whole`, the routes for these ghosts; null where
  /// that is nothing. They must be no deeper than the method's halo. It lasts until the next
  /// `clear`.
  const Routes* of(const Routes& whole, Location location, const Layers& ghosts);

 private:
  struct Known {
    Location location;
    Layers ghosts;
    bool is_current = false;
    Routes routes{};
  };

  void cut(const std::vector<Box>& boxes, std::vector<Box>& parts) const;

  const Geometry& geometry_;
  Box block_;  ///< the cells of this rank
  Index radius_;
  std::vector<Index3> cells_;  ///< of the points that are near a side of the block
  std::deque<Known> known_;
};

}  // namespace halocart::detail
