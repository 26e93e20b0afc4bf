#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <halocart/probe/probes.hpp>

#include "probe/plans.hpp"

namespace halocart::detail {

/// Nothing for a point outside the domain, where the options allow that; else it throws Error, in
/// which `index` names the point.
std::optional<GridPoint> locate_probe(const Geometry& geometry, const Point& point, Index index,
                                      const ProbeOptions& options);

/// The numbers that the fields have at one point.
int numbers_per_point(const FieldList& fields);

/// Exchanges the ghosts that owners interpolate from. Throws Error where a halo is too narrow, or a
/// field is on another grid. Collective.
void prepare_for_probes(GridState& grid, const FieldList& fields, Interpolation method);

/// Interpolates at points that this rank owns, where the fields live.
class Interpolator {
 public:
  /// Weights along one axis, by local index.
  struct Taps {
    Kokkos::Array<double, 4> weight;
    Kokkos::Array<std::int32_t, 4> index;
    std::int32_t count;
  };
  struct Support {
    Taps x, y, z;
    Index point;
  };

  explicit Interpolator(Interpolation method) : method_(method) {}

  /// Forgets the points, and keeps the memory.
  void clear();
  void add(const GridPoint& point) { points_.push_back(point); }

  /// `numbers_per_point` numbers for each point, on the host, until the next call. Not collective.
  std::span<double> run(const FieldList& fields);

 private:
  struct Plan {
    Table<Support> supports;  ///< sorted by z plane
    /// The points to which walls add a part, with weights by local index.
    std::vector<std::pair<Index, PointWeights>> near_walls;
  };

  const Plan& plan_for(const FieldState& field, int component);
  void make_plan(Plan& plan, const FieldState& field, const PrescribedWalls& walls);

  Interpolation method_;
  std::vector<GridPoint> points_;
  Plans<Plan> plans_;
  std::vector<Index> places_;  ///< for sorting
  SharedBuffer results_;
};

}  // namespace halocart::detail
