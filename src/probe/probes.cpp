#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/stopwatch.hpp"
#include "probe/limits.hpp"
#include "probe/probe_state.hpp"

namespace halocart {
namespace detail {
namespace {

/// A neighbour whose checksum is not `mine`, if there is one. Since only neighbours are asked, the
/// cost stays the same on any number of ranks.
std::optional<int> neighbour_that_differs(const GridState& grid, std::uint64_t mine) {
  if (grid.neighbours.empty()) return std::nullopt;
  std::array<std::uint64_t, 26> theirs{};
  MPI_Neighbor_allgather(&mine, 1, MPI_UINT64_T, theirs.data(), 1, MPI_UINT64_T, grid.graph);
  for (std::size_t n = 0; n < grid.neighbours.size(); ++n) {
    if (theirs[n] != mine) return grid.neighbours[n];
  }
  return std::nullopt;
}

void require_same_points(const GridState& grid, const std::vector<Point>& points,
                         const ProbeOptions& options) {
  const std::uint64_t mine = checksum_of(points, options.interpolation, options.outside);
  if (grid.checking == Checking::everything) return require_same_call(grid.graph, "Probes", mine);
  if (const std::optional<int> other = neighbour_that_differs(grid, mine)) {
    abort_job(text(
        "its probes differ from those of rank ", *other,
        "; every rank must pass the same points and options. For a rank's own points, use query"));
  }
}

Owners owners_of(const ProbeState& state, Index point) {
  if (point < 0 || point >= std::ssize(state.points)) {
    fail("there is no probe ", point, " (counting from 0); there are ", state.points.size());
  }
  const std::optional<GridPoint> located = state.grid.geometry.locate(state.points[point]);
  return located ? state.grid.geometry.owners(*located) : Owners{};
}

std::vector<double> reduce_over_owners(ProbeState& state, const char* call,
                                       std::vector<double> numbers, int width,
                                       OwnerReduction::Combine combine) {
  const ProfiledRegion region("halocart probes");
  state.grid.check_call(call, "probes", width);
  require_probe_limit(std::ssize(state.points), width);
  const Index expected = std::ssize(state.owned) * width;
  if (std::ssize(numbers) != expected) {
    abort_job(text(call, " got ", numbers.size(), " numbers, but needs ", expected, ": ", width,
                   " for each point that this rank owns, as owned_indices lists them"));
  }
  state.reduction.run(numbers, width, combine);
  return numbers;
}

}  // namespace

ProbeState& state_of(const Probes& probes) { return *probes.state_; }

ProbeState::ProbeState(const Grid& on, const ProbeOptions& chosen)
    : handle(on),
      grid(state_of(on)),
      options(chosen),
      routes(grid.geometry, grid.part, chosen.interpolation),
      interpolator(chosen.interpolation),
      reduction(grid),
      gather(grid) {}

void ProbeState::require_samplable(const FieldList& fields) const {
  require_halos_for_probes(grid, fields, options.interpolation);
  require_probe_limit(std::ssize(points), numbers_per_point(fields));
}

void ProbeState::sample(const FieldList& fields, Receivers receivers, std::vector<double>& values) {
  const ProfiledRegion region("halocart probes");
  prepare_for_probes(grid, fields, options.interpolation, &routes);
  const int width = numbers_per_point(fields);
  require_probe_limit(std::ssize(points), width);
  std::span<double> numbers;
  {
    const Stopwatch stopwatch(grid.probe_seconds, unfenced_clock);
    numbers = interpolator.run(fields);
  }
  share(numbers, width, receivers, values);
}

void ProbeState::share(std::span<double> numbers, int width, Receivers receivers,
                       std::vector<double>& values) {
  const Stopwatch stopwatch(grid.probe_seconds);
  reduction.run(numbers, width, mean);
  if (receivers == Receivers::all_ranks) return gather.run(numbers, owned, width, values);
  values.assign(numbers.begin(), numbers.end());
}

void ProbeState::require_same_amounts(std::span<const double> numbers, const AnyField& field) {
  Checksum mine;
  for (const double amount : numbers) mine.add(amount + 0.0);  // -0 is as good as 0
  const auto complaint = [&] {
    return text("inject into '", field.name(),
                "' got amounts that differ between the ranks; every rank must pass all amounts, "
                "whether or not it owns their points");
  };
  if (has_injected && grid.checking != Checking::everything) {
    if (neighbour_that_differs(grid, mine.value())) abort_job(complaint());
    return;
  }
  grid.check_call("inject", field.name());
  if (!same_on_all_ranks(grid.graph, mine.value())) fail(complaint());
  has_injected = true;
}

void ProbeState::require_injectable(const AnyField& field, Index count,
                                    const AnyField* scale) const {
  if (field.grid() != handle) {
    fail("field '", field.name(), "' is not on the grid that the probes were made for");
  }
  require_writable("inject", state_of(field));
  if (field.type() < ValueType::float32)
    fail("inject needs a real or complex field, but '", field.name(), "' holds integers");
  if (count != std::ssize(points) * field.components()) {
    fail("inject got ", count, " amounts, but needs one for each of ", points.size(),
         " points and each of the ", field.components(), " components of '", field.name(), "'");
  }
  if (scale == nullptr) return;
  const bool is_single = info(field.type()).scalar_bytes() == sizeof(float);
  if (scale->grid() != field.grid() || scale->components() != 1 || *scale == field ||
      state_of(*scale).kind() != state_of(field).kind() ||
      scale->type() != (is_single ? ValueType::float32 : ValueType::float64)) {
    fail("inject can scale by another field of one component, on the grid and at the location of '",
         field.name(), "' and of its precision, which '", scale->name(), "' is not");
  }
}

const Injection& ProbeState::injection_for(const FieldState& field, int component) {
  return injections.of(field, component, [&](Injection& injection, const PrescribedWalls& walls) {
    injection.plan(field, points, options.interpolation, walls);
  });
}

}  // namespace detail

Probes::Probes(const Grid& grid, const std::vector<Point>& points, const ProbeOptions& options)
    : state_(std::make_shared<detail::ProbeState>(grid, options)) {
  move_to(points);
}

void Probes::move_to(const std::vector<Point>& points) const {
  detail::ProbeState& state = *state_;
  const detail::Geometry& geometry = state.grid.geometry;
  state.grid.require_in_round("move_to", {&state, true});
  detail::require_same_points(state.grid, points, state.options);
  detail::require_probe_limit(std::ssize(points), 1);
  // Any Error comes here, before the old plan is given up.
  for (Index n = 0; n < std::ssize(points); ++n) {
    detail::locate_probe(geometry, points[n], n, state.options);
  }

  state.points = points;
  state.owned.clear();
  state.gather.clear();
  state.routes.clear();
  state.interpolator.clear();
  state.reduction.clear();
  state.injections.outdate();
  for (Index n = 0; n < std::ssize(points); ++n) {
    const std::optional<detail::GridPoint> located = geometry.locate(points[n]);
    if (!located) {
      state.gather.add(-1);
      continue;
    }
    state.routes.add(*located);
    const detail::Owners owners = geometry.owners(*located);
    state.gather.add(owners.ranks[0]);
    if (std::ranges::find(owners, state.grid.rank) == owners.end()) continue;
    state.reduction.add(std::ssize(state.owned), owners);
    state.interpolator.add(*located);
    state.owned.push_back(n);
  }
}

const std::vector<Point>& Probes::points() const { return state_->points; }
const std::vector<Index>& Probes::owned_indices() const { return state_->owned; }
int Probes::owner_count(Index point) const { return detail::owners_of(*state_, point).count; }

std::vector<int> Probes::owners(Index point) const {
  const detail::Owners owners = detail::owners_of(*state_, point);
  std::vector<int> ranks(owners.begin(), owners.end());
  std::ranges::sort(ranks);
  return ranks;
}

void Probes::sample_owned(const FieldList& fields, std::vector<double>& values) const {
  state_->sample(fields, detail::Receivers::owners, values);
}

void Probes::sample(const FieldList& fields, std::vector<double>& values) const {
  state_->sample(fields, detail::Receivers::all_ranks, values);
}

std::vector<double> Probes::sample(const FieldList& fields) const {
  std::vector<double> values;
  sample(fields, values);
  return values;
}

std::vector<double> Probes::sample_owned(const FieldList& fields) const {
  std::vector<double> values;
  sample_owned(fields, values);
  return values;
}

std::vector<double> Probes::average(std::vector<double> contributions, int width) const {
  return detail::reduce_over_owners(*state_, "average", std::move(contributions), width,
                                    detail::mean);
}

std::vector<double> Probes::sum(std::vector<double> contributions, int width) const {
  return detail::reduce_over_owners(*state_, "sum", std::move(contributions), width,
                                    [](double a, double b) { return a + b; });
}

std::vector<double> Probes::min(std::vector<double> contributions, int width) const {
  return detail::reduce_over_owners(
      *state_, "min", std::move(contributions), width,
      [](double a, double b) { return std::isnan(b) || b < a ? b : a; });
}

std::vector<double> Probes::max(std::vector<double> contributions, int width) const {
  return detail::reduce_over_owners(
      *state_, "max", std::move(contributions), width,
      [](double a, double b) { return std::isnan(b) || b > a ? b : a; });
}

void detail::inject(const Probes& probes, const AnyField& field, const void* amounts, Index count,
                    const AnyField* scale) {
  ProbeState& state = state_of(probes);
  std::vector<double>& numbers = state.amounts.values;
  numbers.resize(count * info(field.type()).scalars);
  if (count > 0) std::memcpy(numbers.data(), amounts, numbers.size() * sizeof(double));
  state.require_same_amounts(numbers, field);
  state.require_injectable(field, count, scale);
  const ProfiledRegion region("halocart sources");
  or_abort([&] { state.amounts.publish(); });
  FieldState& target = state_of(field);
  for (int c = 0; c < field.components(); ++c) {
    state.injection_for(target, c).add(
        {target, c, state.amounts.device(), scale != nullptr ? &state_of(*scale) : nullptr});
  }
  after_write(target);
}

}  // namespace halocart
