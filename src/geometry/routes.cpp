#include "geometry/routes.hpp"

#include "base/boxes.hpp"

namespace halocart::detail {
namespace {

/// Consecutive indices along one axis whose values one block stores. Both starts are local.
struct Run {
  Index start;
  Index length;
  int source_part;
  Index source_start;
  bool is_ghost;
};

/// The block's own run, followed by those of a shared face and of its ghosts. A halo that is wider
/// than a periodic axis has several runs on a side.
std::vector<Run> runs_along(const Geometry& geometry, int axis, const Parts& part,
                            Location location, const Widths& skipped, const Widths& widths,
                            SharedFaces shared) {
  const Box own = geometry.values(location, part);
  const Index first = own.lower[axis];
  const Index last = own.upper[axis];
  const Index values = geometry.values(location).upper[axis];
  std::vector<Run> runs{{0, last - first, part[axis], 0, false}};
  const auto add = [&](Index from, Index to, bool is_ghost) {
    if (!geometry.axes[axis].periodic()) {
      from = std::max<Index>(from, 0);
      to = std::min(to, values);
    }
    while (from < to) {
      const Index image = wrap(from, values);
      Parts source = part;
      source[axis] = geometry.split.part_of(axis, image);
      const Box stored = geometry.values(location, source);
      const Index length = std::min(to - from, stored.upper[axis] - image);
      runs.push_back({from - first, length, source[axis], image - stored.lower[axis], is_ghost});
      from += length;
    }
  };
  const Index held =
      last + (shared != SharedFaces::absent && geometry.can_share(location, axis) ? 1 : 0);
  add(last, held, false);
  add(first - widths[axis][0], first - skipped[axis][0], true);
  add(held + skipped[axis][1], held + widths[axis][1], true);
  return runs;
}

struct Source {
  Box ghosts;
  int rank;
  Box values;
};

Source source_of(const Geometry& geometry, const std::array<Run, 3>& runs) {
  Source source{};
  Parts part{};
  for (int axis = 0; axis < 3; ++axis) {
    const Run& run = runs[axis];
    source.ghosts = with_range(source.ghosts, axis, run.start, run.start + run.length);
    source.values =
        with_range(source.values, axis, run.source_start, run.source_start + run.length);
    part[axis] = run.source_part;
  }
  source.rank = geometry.split.rank_of(part);
  return source;
}

std::vector<Source> ghost_sources(const Geometry& geometry, const Parts& part, Location location,
                                  const Layers& ghosts) {
  std::vector<Source> sources;
  if (geometry.split.block(part).empty()) return sources;
  for (const bool diagonal : {false, true}) {
    const Widths skipped = diagonal ? Widths{} : ghosts.skipped;
    const Widths& widths = diagonal ? ghosts.diagonals : ghosts.faces;
    const std::vector<Run> xs =
        runs_along(geometry, 0, part, location, skipped, widths, ghosts.shared);
    const std::vector<Run> ys =
        runs_along(geometry, 1, part, location, skipped, widths, ghosts.shared);
    const std::vector<Run> zs =
        runs_along(geometry, 2, part, location, skipped, widths, ghosts.shared);
    for (const Run& z : zs) {
      for (const Run& y : ys) {
        for (const Run& x : xs) {
          const int outside = int{x.is_ghost} + int{y.is_ghost} + int{z.is_ghost};
          const bool overwritten = ghosts.shared == SharedFaces::overwritten &&
                                   (x.start != 0 || y.start != 0 || z.start != 0);
          if (diagonal ? outside > 1 : outside == 1 || overwritten)
            sources.push_back(source_of(geometry, {x, y, z}));
        }
      }
    }
  }
  return sources;
}

}  // namespace

Routes make_routes(const Geometry& geometry, const Parts& part, Location location,
                   const Layers& ghosts) {
  const int rank = geometry.split.rank_of(part);
  const std::vector<Source> mine = ghost_sources(geometry, part, location, ghosts);
  Routes routes;
  for (const Source& source : mine) {
    if (source.rank == rank) routes.copies.push_back({source.ghosts, source.values.lower});
  }
  for (const int other : geometry.neighbours(part)) {
    Routes::Neighbour& neighbour = routes.neighbours.emplace_back();
    for (const Source& source : mine) {
      if (source.rank == other) neighbour.receives.push_back(source.ghosts);
    }
    const Parts theirs = geometry.split.part_of_rank(other);
    for (const Source& source : ghost_sources(geometry, theirs, location, ghosts)) {
      if (source.rank == rank) neighbour.sends.push_back(source.values);
    }
  }
  return routes;
}

}  // namespace halocart::detail
