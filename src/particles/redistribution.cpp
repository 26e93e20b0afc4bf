#include "particles/redistribution.hpp"

#include <algorithm>
#include <cmath>

namespace halocart::detail {
namespace {

enum class Fate : std::uint8_t { inside, lost, refused };

/// Brings one coordinate of a row into the domain, across a seam or by reflections.
Fate bring_inside(const ParticleState& set, double* row, int axis, bool walls_apply) {
  const GridAxis& along = set.grid.geometry.axes[axis];
  double& x = row[1 + axis];
  if (!std::isfinite(x)) return Fate::refused;
  if (along.periodic()) {
    x = along.wrapped(x);
    if (x >= along.upper()) x = along.lower();
    return std::isfinite(x) ? Fate::inside : Fate::refused;
  }
  const double length = along.upper() - along.lower();
  for (int bounces = 0; x < along.lower() || x > along.upper(); ++bounces) {
    const bool is_upper = x > along.upper();
    const AtWall wall =
        walls_apply ? set.options.walls.at[2 * axis + (is_upper ? 1 : 0)] : AtWall::refuse;
    if (wall != AtWall::reflect) return wall == AtWall::remove ? Fate::lost : Fate::refused;
    const double end = is_upper ? along.upper() : along.lower();
    // Both walls have reflected it by now, and each further way there and back changes nothing.
    x = end - (bounces < 2 ? x - end : std::fmod(x - end, 2 * length));
    if (!std::isfinite(x)) return Fate::refused;
    if (set.velocity_columns[axis] > 0) row[set.velocity_columns[axis]] *= -1;
  }
  return Fate::inside;
}

std::string why_refused(const ParticleState& set, std::int64_t id, const Point& position,
                        bool walls_apply) {
  const std::string what = text("particle ", id, " of '", set.name, "' is at ", position);
  if (!std::ranges::all_of(position, [](double x) { return std::isfinite(x); }))
    return what + ", which is not finite";
  return text(what, ", outside the domain, which runs from ", set.handle.lower(), " to ",
              set.handle.upper(),
              walls_apply ? "; to reflect or remove such particles, set the option walls" : "");
}

/// Where some rows go.
struct Routing {
  Routing(const ParticleState& set, Rows& rows, bool walls_apply) : ranks(rows.count(), no_rank) {
    const auto& [axes, split] = set.grid.geometry;
    for (Index n = 0; n < rows.count(); ++n) {
      if (rows.id(n) == removed_id) continue;
      const Point given = rows.position(n);
      Fate fate = Fate::inside;
      for (int axis = 0; axis < 3; ++axis)
        fate = std::max(fate, bring_inside(set, rows[n], axis, walls_apply));
      if (fate == Fate::refused && rows.id(n) < refused_id) {
        refused_id = rows.id(n);
        problem = why_refused(set, refused_id, given, walls_apply);
      }
      lost += fate == Fate::lost ? 1 : 0;
      if (fate != Fate::inside) continue;
      Parts part{};
      for (int axis = 0; axis < 3; ++axis) {
        if (split.divides(axis))
          part[axis] = split.part_of(axis, axes[axis].cell_of(rows[n][1 + axis]));
      }
      ranks[n] = split.rank_of(part);
      ++moving;
      far += ranks[n] == set.grid.rank || std::ranges::binary_search(set.grid.neighbours, ranks[n])
                 ? 0
                 : 1;
    }
  }

  std::vector<int> ranks;
  Index moving = 0, far = 0, lost = 0;
  std::int64_t refused_id = INT64_MAX;  ///< the least
  std::string problem;
};

/// Throws Error on all ranks unless each has room for so many.
void make_room(ParticleState& set, Index count, Index passing) {
  const Index bytes = Index{8} * (set.width() + 1);
  const bool grows = count > set.capacity && !fields_on_gpu();
  require_memory(set.grid, bytes * (passing + (grows ? count : 0)),
                 text("particles '", set.name, "'"));
  agree(set.grid.graph, [&] {
    if (count > set.options.most_per_rank) {
      fail("rank ", set.grid.rank, " would hold ", count, " of the particles '", set.name,
           "', but its limit is most_per_rank = ", set.options.most_per_rank);
    }
    reserve_particles(set, count);
  });
}

/// The arrivals go into the holes, or after the last particle. The last particles fill what holes
/// are left.
void fill_holes(ParticleState& set, std::span<const Index> holes, Rows arrivals) {
  const Index count = set.own - std::ssize(holes) + arrivals.count();
  const auto beyond = std::ranges::lower_bound(holes, count);
  std::vector<Index> last;
  auto hole = beyond;
  for (Index place = count; place < set.own; ++place) {
    if (hole != holes.end() && *hole == place) {
      ++hole;
    } else {
      last.push_back(place);
    }
  }
  const Rows moved = read_rows(set, last, set.width());
  arrivals.numbers.insert(arrivals.numbers.end(), moved.numbers.begin(), moved.numbers.end());
  std::vector<Index> places(holes.begin(), beyond);
  for (Index place = set.own; place < count; ++place) places.push_back(place);
  write_rows(set, places, arrivals.numbers.data(), set.width(), 0, set.width());
  set.own = count;
}

void place_rows(ParticleState& set, std::span<const Index> holes, Rows rows, bool walls_apply) {
  const Routing routing(set, rows, walls_apply);
  std::array sums{routing.moving, routing.far, routing.lost, std::ssize(holes),
                  std::ssize(routing.problem)};
  MPI_Allreduce(MPI_IN_PLACE, sums.data(), sums.size(), MPI_INT64_T, MPI_SUM, set.grid.graph);
  const auto [moving, far, lost, all_holes, problems] = sums;
  if (problems > 0) {
    std::int64_t least = routing.refused_id;
    MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_INT64_T, MPI_MIN, set.grid.graph);
    agree(set.grid.graph, [&] {
      if (routing.refused_id == least) throw Error(routing.problem);
    });
  }
  Rows arrivals(set.width());
  if (moving > 0) {
    arrivals =
        trade(set.grid, rows, routing.ranks, far > 0 ? Partners::all_ranks : Partners::neighbours,
              [&](Index arriving) {
                make_room(set, set.own - std::ssize(holes) + arriving, routing.moving + arriving);
              });
  }
  rows = Rows(set.width());
  fill_holes(set, holes, std::move(arrivals));
  set.count += moving - all_holes;
  set.lost += lost;
  set.strays.clear();
  set.is_settled = true;
  keep_in_order(set);
}

}  // namespace

void settle(ParticleState& set) {
  if (!set.is_settled) place_rows(set, set.strays, read_rows(set, set.strays, set.width()), true);
}

void replace_particles(ParticleState& set, std::span<const Index> holes, Rows rows) {
  set.kernels_until_look = 0;
  place_rows(set, holes, std::move(rows), false);
}

}  // namespace halocart::detail
