#include "probe/interpolator.hpp"

#include <numeric>

#include "base/boxes.hpp"
#include "base/with_type.hpp"
#include "field/deposits.hpp"
#include "field/halo_update.hpp"
#include "geometry/staggering.hpp"
#include "geometry/weights.hpp"

namespace halocart::detail {
namespace {

/// Turns the global indices of an axis's weights into local ones.
void localise(Weights& weights, const FieldState& field, int axis, const AxisPoint& point) {
  const Geometry& geometry = field.grid.geometry;
  const GridAxis& along = geometry.axes[axis];
  Index first = field.layout.block.lower[axis];
  if (point.cell < first) first -= along.cells();  // the last block owns the seam from below
  const bool wraps = along.periodic() && !geometry.split.divides(axis);
  for (Index& index : std::span(weights.index).first(weights.count)) {
    index -= first;
    if (wraps && (index < 0 || index >= field.layout.held.upper[axis]))
      index = wrap(index, along.cells());
  }
}

Taps taps_of(const AxisWeights& along) {
  Taps taps{};
  taps.count = along.values.count;
  for (int n = 0; n < taps.count; ++n) {
    taps.index[n] = static_cast<std::int32_t>(along.values.index[n]);
    taps.weight[n] = along.values.weight[n];
  }
  return taps;
}

/// One number of a field at every point. The parts of a complex value are interpolated apart.
template <class S>
struct InterpolateAt {
  const Support* supports;
  const S* origin;
  Index x_step, y_step, z_step;
  double* results;
  Index width;
  Index count;

  KOKKOS_INLINE_FUNCTION void operator()(Index n, Index /*j*/, Index /*k*/) const {
    if constexpr (!gpu_build) {
      constexpr Index points_ahead = 8;
      if (n + points_ahead < count) prefetch(supports[n + points_ahead]);
    }
    const Support& support = supports[n];
    const bool is_linear = support.x.count == 2 && support.y.count == 2 && support.z.count == 2;
    results[support.point * width] = is_linear
                                         ? support.weighted_sum<2>(origin, x_step, y_step, z_step)
                                         : support.weighted_sum<4>(origin, x_step, y_step, z_step);
  }

  /// The first and last rows along y and z, which for linear weights are all.
  void prefetch(const Support& support) const {
    const auto& [x, y, z, point] = support;
    if (y.count == 0 || z.count == 0) return;
    for (const Index k : {z.index[0], z.index[z.count - 1]}) {
      for (const Index j : {y.index[0], y.index[y.count - 1]})
        __builtin_prefetch(origin + x.index[0] * x_step + j * y_step + k * z_step);
    }
  }
};

/// Calls `use` with the InterpolateAt of the reading's type. It prefetches for `count` points.
template <class Use>
void with_interpolation(const Interpolator::Reading& reading, Index count, const Use& use) {
  with_type(reading.type, [&]<class T>(T) {
    const Strides& steps = reading.strides;
    use(InterpolateAt<Scalar<T>>{reading.supports,
                                 reinterpret_cast<const Scalar<T>*>(reading.origin), steps[0],
                                 steps[1], steps[2], reading.results, reading.width, count});
  });
}

/// `part` is 1 for the imaginary part.
Interpolator::Reading reading_of(const FieldState& field, int component, Index part,
                                 const Table<Support>& supports, double* results, Index width) {
  const ValueInfo& type = info(field.type);
  Strides strides = field.layout.strides;
  for (Index& stride : strides) stride *= type.scalars;
  return {supports.device(),
          field.type,
          field.storage.origin + (component * strides[3] + part) * type.scalar_bytes(),
          strides,
          results + part,
          width};
}

/// No value of the support is further from it than `halo_needed`, but across a periodic seam.
std::int32_t middle_of(const Taps& taps, Index values) {
  const Index middle = taps.count == 0 ? 0 : taps.index[taps.count / 2];
  return static_cast<std::int32_t>(std::clamp<Index>(middle, 0, values - 1));
}

Reach reach_of_probes(const FieldState& field, Interpolation method) {
  Reach reach{.diagonals = true};
  for (int axis = 0; axis < 3; ++axis) {
    if (field.grid.geometry.split.divides(axis))
      reach.widths[axis].fill(halo_needed(method) - (field.shares(axis) ? 1 : 0));
  }
  return reach;
}

/// Calls `visit(field, component, column)`. The column is that of the component's first number.
template <class Visit>
void for_each_component(const FieldList& fields, const Visit& visit) {
  Index column = 0;
  for (const AnyField& field : fields) {
    for (int c = 0; c < field.components(); ++c, column += info(field.type()).scalars)
      visit(state_of(field), c, column);
  }
}

}  // namespace

std::optional<GridPoint> locate_probe(const Geometry& geometry, const Point& point, Index index,
                                      const ProbeOptions& options) {
  const std::optional<GridPoint> located = geometry.locate(point);
  if (located || options.outside == Outside::nan) return located;
  const auto& [x, y, z] = geometry.axes;
  fail("point ", index, " at ", point, " is outside the domain, which runs from ",
       Point{x.lower(), y.lower(), z.lower()}, " to ", Point{x.upper(), y.upper(), z.upper()},
       "; here points count from 0");
}

int numbers_per_point(const FieldList& fields) {
  int numbers = 0;
  for (const AnyField& field : fields) numbers += field.components() * info(field.type()).scalars;
  return numbers;
}

void require_halos_for_probes(const GridState& grid, const FieldList& fields,
                              Interpolation method) {
  if (&common_grid("sampling", fields) != &grid) {
    fail("field '", fields.front().name(), "' is not on the grid that the probes were made for");
  }
  for (const AnyField& field : fields) {
    const Widths widths = reach_of_probes(state_of(field), method).widths;
    for (int axis = 0; axis < 3; ++axis) {
      if (field.halo()[axis] >= widths[axis][0]) continue;
      fail(interpolation_names[static_cast<int>(method)], " probes need a halo of ",
           widths[axis][0], ", but field '", field.name(), "' has ", field.halo()[axis], " along ",
           axis_names[axis]);
    }
  }
}

void prepare_for_probes(GridState& grid, const FieldList& fields, Interpolation method,
                        NearRoutes* near) {
  for (const AnyField& field : fields) grid.check_call("sample", field.name(), method);
  require_halos_for_probes(grid, fields, method);
  for (const AnyField& field : fields) check_ghosts(state_of(field));
  HaloUpdate update(grid);
  for (const AnyField& field : fields) {
    note_copies(state_of(field));
    const Reach reach = reach_of_probes(state_of(field), method);
    if (near != nullptr) {
      update.need_copies(state_of(field), reach, *near);
    } else {
      update.need_copies(state_of(field), reach);
    }
  }
  update.start();
  update.finish();
}

void Interpolator::clear() {
  points_.clear();
  plans_.outdate();
  middles_.outdate();
}

const Interpolator::Plan& Interpolator::plan_for(const FieldState& field, int component) {
  return plans_.of(field, component, [&](Plan& plan, const PrescribedWalls& walls) {
    make_plan(plan, field, walls);
  });
}

void Interpolator::make_plan(Plan& plan, const FieldState& field, const PrescribedWalls& walls) {
  // Scattered points miss the cache and the page tables; sorted by plane, they do so far less.
  const Box cells = field.grid.geometry.split.block(field.grid.part);
  const auto plane_of = [&](const GridPoint& point) {
    return std::clamp<Index>(point[2].cell - cells.lower[2], 0, cells.extent(2));
  };
  places_.assign(cells.extent(2) + 1, 0);
  for (const GridPoint& point : points_) ++places_[plane_of(point)];
  std::exclusive_scan(places_.begin(), places_.end(), places_.begin(), Index{0});
  plan.supports.values.resize(points_.size());
  plan.near_walls.clear();
  for (Index n = 0; n < std::ssize(points_); ++n) {
    const GridPoint& point = points_[n];
    PointWeights weights(field.grid.geometry.axes, field.options.location, point, method_, walls);
    for (int axis = 0; axis < 3; ++axis) {
      localise(weights.along[axis].values, field, axis, point[axis]);
      localise(weights.plain[axis], field, axis, point[axis]);
    }
    const auto& [x, y, z] = weights.along;
    plan.supports.values[places_[plane_of(point)]++] = {taps_of(x), taps_of(y), taps_of(z), n};
    if (weights.uses_walls()) plan.near_walls.emplace_back(n, weights);
  }
  or_abort([&] { plan.supports.publish(); });
}

std::span<double> Interpolator::run(const FieldList& fields) {
  const Index count = std::ssize(points_) * numbers_per_point(fields);
  or_abort([&] { results_.reserve("halocart probe values", count * 8); });
  launch(fields, results_.device<double>());
  results_.to_host(count * 8);
  const std::span results(results_.host<double>(), static_cast<std::size_t>(count));
  add_walls(fields, results);
  return results;
}

void Interpolator::launch(const FieldList& fields, double* results) {
  if (points_.empty()) return;
  const Index width = numbers_per_point(fields);
  for_each_component(fields, [&](const FieldState& field, int c, Index column) {
    for (Index part = 0; part < info(field.type).scalars; ++part) {
      with_interpolation(
          reading_of(field, c, part, plan_for(field, c).supports, results + column, width),
          std::ssize(points_),
          [&](const auto& at) { for_each_point("halocart probes", {{}, {at.count, 1, 1}}, at); });
    }
  });
}

void Interpolator::add_walls(const FieldList& fields, std::span<double> results) {
  if (points_.empty()) return;
  const Index width = numbers_per_point(fields);
  for_each_component(fields, [&](const FieldState& field, int c, Index column) {
    for (const auto& [point, weights] : plan_for(field, c).near_walls) {
      for (int part = 0; part < info(field.type).scalars; ++part) {
        results[point * width + column + part] +=
            weights.part_of_walls([&](int wall, const Index3& local) {
              return prescribed_at(field, c, wall, local, part);
            });
      }
    }
  });
}

void Interpolator::bind(const FieldList& fields, double* results, std::vector<Reading>& readings) {
  readings.clear();
  if (points_.empty()) return;
  for_each_component(fields, [&](const FieldState& field, int c, Index column) {
    const Table<Support>& supports = plan_for(field, c).supports;
    const auto find_middles = [&](std::vector<Place>& places, const PrescribedWalls& /*walls*/) {
      const auto [nx, ny, nz] = field.layout.own.upper;
      places.clear();
      for (const Support& support : supports.values) {
        places.push_back({middle_of(support.x, nx), middle_of(support.y, ny),
                          middle_of(support.z, nz), std::ssize(places)});
      }
      std::ranges::sort(places, {}, &Place::row);
    };
    for (Index part = 0; part < info(field.type).scalars; ++part) {
      readings.push_back(
          reading_of(field, c, part, supports, results + column, numbers_per_point(fields)));
      readings.back().middles = middles_.of(field, c, find_middles);
    }
  });
}

void Interpolator::Reading::take_within(const Box& box) const {
  with_interpolation(*this, 0, [&](const auto& at) {
    for_each_within(middles, box, [&](Index n) { at(middles[n].number, 0, 0); });
  });
}

}  // namespace halocart::detail
