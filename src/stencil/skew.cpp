#include "stencil/skew.hpp"

namespace halocart::detail {
namespace {

/// Takes in every ghost.
constexpr Index far = 1024;
/// With fewer bytes in a tile, the calls cost more than the points.
constexpr Index fewest_bytes = Index{64} << 10U;

void raise(Index3& least, const Index3& lag, const Index3& radius = {}) {
  for (int axis = 0; axis < 3; ++axis)
    least[axis] = std::max(least[axis], lag[axis] + radius[axis]);
}

double ratio(Index a, Index b) { return static_cast<double>(a) / static_cast<double>(b); }

}  // namespace

void Skew::clear() {
  lags_.clear();
  arrays_.clear();
  longest_lag_ = radius_ = {};
  work_.assign(1, 0);
}

void Skew::add_task(std::span<const Access> accesses) {
  const auto array_of = [&](const Access& access) -> Array& {
    const auto found = std::ranges::find(arrays_, access.array, &Array::key);
    return found != arrays_.end() ? *found : arrays_.emplace_back(Array{access.array});
  };
  work_.push_back(work_.back());
  Index3 lag{};
  for (const Access& access : accesses) {
    const Array& array = array_of(access);
    raise(lag, access.writes ? array.free : array.written, access.radius);
  }
  for (const Access& access : accesses) {
    Array& array = array_of(access);
    if (array.bytes == 0) array.lead = relative_to(access.radius, lag);
    if (access.writes) array.written = lag;
    raise(array.free, lag, access.radius);
    raise(radius_, access.radius);
    array.bytes = std::max(array.bytes, access.bytes);
    array.is_written = array.is_written || (access.writes && access.bytes > 0);
    work_.back() += access.bytes * (access.reads && access.writes ? 2 : 1);
  }
  raise(longest_lag_, lag);
  lags_.push_back(lag);
}

Index Skew::point_bytes() const {
  Index bytes = 0;
  for (const Array& array : arrays_) bytes += array.bytes;
  return bytes;
}

Index Skew::traffic_in_pass() const {
  Index bytes = 0;
  for (const Array& array : arrays_) bytes += array.bytes * (array.is_written ? 2 : 1);
  return bytes;
}

TilePlan plan_tiles(const Skew& skew, const Index3& block, const std::array<bool, 3>& open,
                    int threads, Index tile_bytes, Index rows) {
  const auto [nx, ny, nz] = block;
  const Index3& lag = skew.longest_lag();
  const Index3& radius = skew.radius();
  TilePlan plan{.slab_axis = 2 * nz >= ny ? 2 : 1, .slabs = threads};

  // A tile keeps all planes from its first task's to its last one's.
  const Index kept_planes = std::min(lag[2] + radius[2] + 1, nz);
  const Index row_bytes = std::max<Index>(nx * skew.point_bytes(), 1);
  const Index fitting = tile_bytes / (row_bytes * kept_planes) - (nz > 1 ? 2 * radius[1] : lag[1]);
  // More rows would gain little, and systems often report more cache than a core gets.
  const Index enough = std::max(nz > 1 ? 32 + lag[1] / 2 : 16, fewest_bytes / row_bytes);
  const Index length = ny + 1 + lag[1];
  plan.rows = even_part(length, rows > 0 ? rows : std::clamp<Index>(fitting, 1, enough));
  plan.planes = ceil_div(fewest_bytes, row_bytes * plan.rows);
  if (fitting < 1 || skew.traffic_in_sweeps() == 0) return plan;

  // The rows that a tile's later tasks take over from the tile before have left the cache.
  const double reloaded = plan.rows >= ny || nz == 1 ? 0 : ratio(lag[1], plan.rows);
  double core = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const Index borders = (open[axis] ? 1 : 0) + (axis == plan.slab_axis ? threads - 1 : 0);
    // A wedge across the rows loads whole cache lines for a few points.
    const Index width = lag[axis] + (axis == 0 && lag[0] > 0 ? 32 : 0);
    core *= std::max(1 - ratio(borders * width, block[axis]), 0.0);
  }
  constexpr double cost_of_wedges = 1.5;  // they are not written past the cache
  plan.cost = core * (1 + reloaded) * ratio(skew.traffic_in_pass(), skew.traffic_in_sweeps()) +
              (1 - core) * cost_of_wedges;
  return plan;
}

Slab::Slab(const Index3& block, const OpenSides& sides, const TilePlan& plan, Index n)
    : cells{{}, block}, frame(grown(cells, {far, far, far})), open(sides) {
  const int axis = plan.slab_axis;
  const auto [lower, upper] = share_of(block[axis], n, plan.slabs);
  cells = with_range(cells, axis, lower, upper);
  if (n > 0) frame.lower[axis] = lower;
  if (n + 1 < plan.slabs) frame.upper[axis] = upper;
  open[axis] = {sides[axis][0] || n > 0, sides[axis][1] || n + 1 < plan.slabs};
}

Box Slab::core(const Index3& lag) const {
  Box box = frame;
  for (int axis = 0; axis < 3; ++axis) {
    if (open[axis][0]) box.lower[axis] = std::min(cells.lower[axis] + lag[axis], frame.upper[axis]);
    if (open[axis][1]) box.upper[axis] = std::max(cells.upper[axis] - lag[axis], frame.lower[axis]);
    box.upper[axis] = std::max(box.upper[axis], box.lower[axis]);
  }
  return box;
}

}  // namespace halocart::detail
