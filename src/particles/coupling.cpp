#include "particles/coupling.hpp"

#include "geometry/weights.hpp"

namespace halocart::detail {
namespace {

constexpr int nodes_beyond = 2;

Gap gap_at(const GridAxis& along, bool staggered, Index face) {
  const Index first = staggered ? face : face - 1;
  const Index lowest = staggered && !along.periodic() ? 1 : 0;
  if (first < lowest || first + 1 >= along.cells()) return {1, 0, 0};
  return {along.coordinate(staggered, first), along.coordinate(staggered, first + 1),
          along.face(face)};
}

/// A bound on the weights along an axis. They exceed 1 where they extrapolate toward a wall, or
/// where cubic ones meet a jump in the cells' widths.
double largest_weight(const GridAxis& along, bool staggered, Interpolation method) {
  const Index values = along.values(staggered);
  const Index size =
      along.periodic() ? values_taken(method) : std::min<Index>(values_taken(method), values);
  const auto node = [&](Index n) { return along.coordinate(staggered, n); };
  double largest = 1;
  for (Index first = 0; first + (along.periodic() ? 1 : size) <= values; ++first) {
    // The points that take the values from `first` on.
    const double from =
        !along.periodic() && first == 0 ? along.lower() : node(first + size / 2 - 1);
    const double to =
        !along.periodic() && first + size == values ? along.upper() : node(first + size / 2);
    for (Index n = first; n < first + size; ++n) {
      double bound = 1;
      for (Index m = first; m < first + size; ++m) {
        if (m != n)
          bound *= std::max(std::abs(lagrange_factor(from, node(n), node(m))),
                            std::abs(lagrange_factor(to, node(n), node(m))));
      }
      largest = std::max(largest, bound);
    }
  }
  return largest;
}

}  // namespace

ParticleCoupling::ParticleCoupling(const ParticleState& set)
    : interpolator(set.options.interpolation) {
  for (int axis = 0; axis < 3; ++axis) {
    const GridAxis& along = set.grid.geometry.axes[axis];
    for (int staggered = 0; staggered < 2; ++staggered) {
      Table<double>& table = nodes[axis][staggered];
      for (Index n = -nodes_beyond; n <= along.cells() + nodes_beyond; ++n)
        table.values.push_back(along.coordinate(staggered == 1, n));
      table.publish();
      for (Index face = 0; face <= along.cells(); ++face)
        gaps[axis][staggered].values.push_back(gap_at(along, staggered == 1, face));
      gaps[axis][staggered].publish();
      largest_weights[axis][staggered] =
          largest_weight(along, staggered == 1, set.options.interpolation);
    }
    for (Index cell = 0; cell < along.cells(); ++cell)
      tolerances[axis] = std::max(tolerances[axis], along.tolerance(cell));
  }
}

ParticleCoupling& ParticleCoupling::of(ParticleState& set) {
  if (!set.coupling) or_abort([&] { set.coupling = std::make_shared<ParticleCoupling>(set); });
  return *set.coupling;
}

SupportFinder ParticleCoupling::finder(const ParticleState& set, Location location) const {
  const Geometry& geometry = set.grid.geometry;
  const auto along = [&](int axis) {
    const GridAxis& line = geometry.axes[axis];
    const bool staggered = on_faces(location, axis);
    const auto cells = static_cast<int>(line.cells());
    // Where values lie on the walls, a wall may prescribe them.
    const int lowest = line.periodic() ? -nodes_beyond : staggered ? 1 : 0;
    return AxisFinder{.faces = nodes[axis][1].device() + nodes_beyond,
                      .nodes = nodes[axis][staggered ? 1 : 0].device() + nodes_beyond,
                      .lower = line.lower(),
                      .cells_per_length = cells / (line.upper() - line.lower()),
                      .rounding = line.rounding(),
                      .cells = cells,
                      .first = static_cast<int>(set.handle.block().lower[axis]),
                      .lowest = lowest,
                      .highest = line.periodic() ? cells + nodes_beyond : cells,
                      .period = line.periodic() && !geometry.split.divides(axis) ? cells : 0,
                      .staggered = staggered,
                      .is_flat = line.periodic() && cells == 1,
                      .gaps = gaps[axis][staggered ? 1 : 0].device(),
                      .tolerance = tolerances[axis]};
  };
  return {set.columns(), along(0), along(1), along(2)};
}

int ParticleCoupling::weight_bits(Location location) const {
  double largest = 1;
  for (int axis = 0; axis < 3; ++axis)
    largest *= largest_weights[axis][on_faces(location, axis) ? 1 : 0];
  return std::clamp(std::ilogb(largest), 6, 1000) + 2;
}

Rows ParticleCoupling::take_as_probes(ParticleState& set, std::span<const Index> places,
                                      int width) {
  Rows rows = read_rows(set, places, width);
  interpolator.clear();
  for (Index n = 0; n < rows.count(); ++n)
    interpolator.add(set.grid.geometry.locate(rows.position(n)).value());
  return rows;
}

void require_coupled(std::string_view call, const ParticleState& set, const FieldState& field) {
  if (&field.grid != &set.grid)
    fail(call, ": field '", field.name, "' is not on the grid of particles '", set.name, "'");
  if (field.shared_faces())
    fail(call, ": particles cannot use field '", field.name, "', which has shared faces");
}

}  // namespace halocart::detail
