#pragma once

// Interpolates fields at the points that this rank owns.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <halocart/probe/probes.hpp>

#include "geometry/near_routes.hpp"
#include "probe/places.hpp"
#include "probe/plans.hpp"
#include "probe/support.hpp"

namespace halocart::detail {

/// Nothing for a point outside the domain, where the options allow that; else it throws Error, in
/// which `index` names the point.
std::optional<GridPoint> locate_probe(const Geometry& geometry, const Point& point, Index index,
                                      const ProbeOptions& options);

/// The numbers that the fields have at one point.
int numbers_per_point(const FieldList& fields);

/// Throws Error where a halo is too narrow, or a field is on another grid.
void require_halos_for_probes(const GridState& grid, const FieldList& fields, Interpolation method);
/// Does so too, and exchanges the ghosts that owners interpolate from: only those `near` the
/// points, if all ranks know them. Collective.
void prepare_for_probes(GridState& grid, const FieldList& fields, Interpolation method,
                        NearRoutes* near = nullptr);

/// Interpolates at points that this rank owns, where the fields live.
class Interpolator {
 public:
  /// One number of a field at every point, from the memory that the field had when it was made.
  struct Reading {
    /// Interpolates at the points whose middle value lies in `box`, on this thread.
    void take_within(const Box& box) const;

    const Support* supports;
    ValueType type;
    const std::byte* origin;
    Strides strides;  ///< in scalars
    double* results;
    Index width;
    std::span<const Place> middles{};
  };

  explicit Interpolator(Interpolation method) : method_(method) {}

  /// Forgets the points, and keeps the memory.
  void clear();
  void add(const GridPoint& point) { points_.push_back(point); }

  /// `numbers_per_point` numbers for each point, on the host, until the next call. Not collective.
  std::span<double> run(const FieldList& fields);

  /// The weights that `run` uses for the field's values, in any order.
  const Table<Support>& supports(const FieldState& field, int component) {
    return plan_for(field, component).supports;
  }

  // The parts of `run`, for a Program.
  /// Writes the numbers where the fields live, and does not wait for that.
  void launch(const FieldList& fields, double* results);
  /// For tiles, in the place of `launch`.
  void bind(const FieldList& fields, double* results, std::vector<Reading>& readings);
  /// Completes the results of either, on the host.
  void add_walls(const FieldList& fields, std::span<double> results);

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
  Plans<std::vector<Place>> middles_;  ///< of the supports
  std::vector<Index> places_;          ///< for sorting
  SharedBuffer results_;
};

}  // namespace halocart::detail
