#include "stencil/time_tiles.hpp"

#include <numeric>

namespace halocart::detail {
namespace {

constexpr int deepest = 6;
/// What a pass through memory costs, in steps that run in the cache. It is about 1 for a core that
/// has the memory to itself, and several on a full node.
constexpr double pass_cost = 2;
/// With more reach, a plain sweep is bound by its arithmetic already.
constexpr Index widest_radius = 2;
/// Each row costs a start, and its ends do not vectorise.
constexpr Index longest_row = 640;
/// Beyond this share of points that are computed twice, the gain is in doubt.
constexpr double most_overlap = 0.4;
constexpr double most_memory = 0.25;

/// The bytes in a thread's rings of planes.
Index ring_bytes(const TimeTileProblem& problem, int depth, const Index3& tile) {
  const auto plane = [&](const Index3& reach) {
    return (tile[0] + 2 * reach[0]) * (tile[1] + 2 * reach[1]);
  };
  const TiledInput& first = problem.inputs.front();
  Index bytes = 0;
  for (int level = 1; level <= depth; ++level)
    bytes += (2 * first.radius[2] + 1) * plane(reach_of_steps(problem.inputs, 0, level)) *
             first.point_bytes;
  for (std::size_t n = 1; n < problem.inputs.size(); ++n) {
    const TiledInput& input = problem.inputs[n];
    bytes += ((depth - 1) * first.radius[2] + 2 * input.radius[2] + 1) *
             plane(reach_of_steps(problem.inputs, n, depth)) * input.point_bytes;
  }
  return bytes;
}

/// Rings and message buffers, over the fields' values.
double memory_share(const TimeTileProblem& problem, const TimeTiles& plan) {
  const Index points = Box{{}, problem.block}.count();
  Index fields = points * problem.inputs.front().point_bytes;
  Index added = problem.threads * ring_bytes(problem, plan.depth, plan.size);
  for (std::size_t n = 0; n < problem.inputs.size(); ++n) {
    Box deep{{}, problem.block};
    for (int axis = 0; axis < 3; ++axis)
      deep.upper[axis] +=
          problem.open[axis] ? 2 * reach_of_steps(problem.inputs, n, plan.depth)[axis] : 0;
    fields += points * problem.inputs[n].point_bytes;
    added += 2 * (deep.count() - points) * problem.inputs[n].point_bytes;
  }
  return static_cast<double>(added) / static_cast<double>(fields);
}

/// The points that are computed beyond a tile's own, over those.
double overlap(const TimeTileProblem& problem, const TimeTiles& plan) {
  double work = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (!problem.open[axis] && plan.size[axis] >= problem.block[axis]) continue;
    work *= 1 + static_cast<double>((plan.depth - 1) * problem.inputs.front().radius[axis]) /
                    static_cast<double>(plan.size[axis]);
  }
  return work - 1;
}

bool within_margin(const TimeTileProblem& problem, int depth) {
  for (std::size_t n = 0; n < problem.inputs.size(); ++n) {
    for (int axis = 0; axis < 3; ++axis) {
      if (problem.open[axis] && reach_of_steps(problem.inputs, n, depth)[axis] > problem.margin)
        return false;
    }
  }
  return true;
}

/// As many rows as the cache holds, in tiles of even sizes, as many for each thread.
Index3 tile_for(const TimeTileProblem& problem, int depth, const Index3& wanted) {
  const auto [nx, ny, nz] = problem.block;
  const Index columns = ceil_div(nx, wanted[0] > 0 ? wanted[0] : longest_row);
  // Whole cache lines of any type, so that a tile's results can be streamed out.
  const Index row = columns == 1 ? nx : round_up(ceil_div(nx, columns), 64);
  Index rows = wanted[1];
  if (rows == 0) {
    const Index empty = ring_bytes(problem, depth, {row, 0, 0});
    rows = (problem.cache_bytes - empty) / (ring_bytes(problem, depth, {row, 1, 0}) - empty);
  }
  Index strips = ceil_div(ny, std::max<Index>(rows, 1));
  Index slabs = problem.threads / std::gcd<Index>(problem.threads, ceil_div(nx, row) * strips);
  if (nz < 64 * slabs) {  // thin slabs overlap too much
    strips = std::min(round_up(strips, problem.threads), ny);
    slabs = 1;
  }
  return {row, ceil_div(ny, strips), wanted[2] > 0 ? wanted[2] : ceil_div(nz, slabs)};
}

}  // namespace

Index3 reach_of_steps(std::span<const TiledInput> inputs, std::size_t n, int depth) {
  Index3 reach = inputs[n].radius;
  for (int axis = 0; axis < 3; ++axis) reach[axis] += (depth - 1) * inputs.front().radius[axis];
  return reach;
}

TimeTiles plan_time_tiles(const TimeTileProblem& problem, const TimeTiles& wanted) {
  if (wanted.depth > 0) {
    int depth = wanted.depth;
    while (depth > 1 && !within_margin(problem, depth)) --depth;
    return {depth, tile_for(problem, depth, wanted.size)};
  }
  if (std::ranges::max(problem.inputs.front().radius) > widest_radius) return {};
  TimeTiles best;
  double least = 1 + pass_cost;
  for (int depth = 2; depth <= deepest && within_margin(problem, depth); ++depth) {
    TimeTiles plan{depth, tile_for(problem, depth, wanted.size)};
    while (memory_share(problem, plan) > most_memory && plan.size[1] > 1)
      plan.size = tile_for(problem, depth, {wanted.size[0], plan.size[1] * 3 / 4, wanted.size[2]});
    const double cost = 1 + overlap(problem, plan) + pass_cost / depth;
    if (cost >= least || overlap(problem, plan) > most_overlap ||
        memory_share(problem, plan) > most_memory)
      continue;
    best = plan;
    least = cost;
  }
  return best;
}

}  // namespace halocart::detail
