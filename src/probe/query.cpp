// Every owner of a point computes the same bits, so a query asks only one.

#include <algorithm>
#include <limits>
#include <numeric>

#include "probe/interpolator.hpp"
#include "probe/limits.hpp"

namespace halocart {
namespace detail {
namespace {

/// How many points go to, or come from, each rank.
struct Traffic {
  std::vector<int> counts;

  [[nodiscard]] Index total() const {
    return std::accumulate(counts.begin(), counts.end(), Index{0});
  }
  [[nodiscard]] std::vector<int> sizes(int width) const {
    std::vector<int> scaled = counts;
    for (int& count : scaled) count *= width;
    return scaled;
  }
  [[nodiscard]] std::vector<int> starts(int width) const {
    std::vector<int> scaled = sizes(width);
    std::exclusive_scan(scaled.begin(), scaled.end(), scaled.begin(), 0);
    return scaled;
  }
};

std::vector<double> all_to_all(const double* numbers, const Traffic& out, const Traffic& in,
                               int width, MPI_Comm comm) {
  std::vector<double> received(in.total() * width +
                               1);  // never null, which MPICH would take for in place
  MPI_Alltoallv(numbers, out.sizes(width).data(), out.starts(width).data(), MPI_DOUBLE,
                received.data(), in.sizes(width).data(), in.starts(width).data(), MPI_DOUBLE, comm);
  return received;
}

/// For each point the rank to ask, itself where it can, or -1 outside the domain.
std::vector<int> ranks_to_ask(const GridState& grid, const std::vector<Point>& points,
                              const ProbeOptions& options) {
  std::vector<int> ranks(points.size(), -1);
  try {
    for (Index n = 0; n < std::ssize(points); ++n) {
      const std::optional<GridPoint> located = locate_probe(grid.geometry, points[n], n, options);
      if (!located) continue;
      const Owners owners = grid.geometry.owners(*located);
      ranks[n] = std::ranges::find(owners, grid.rank) != owners.end() ? grid.rank : owners.ranks[0];
    }
  } catch (const Error& error) {
    fail("query on rank ", grid.rank, ": ", error.what());
  }
  return ranks;
}

}  // namespace
}  // namespace detail

std::vector<double> query(const FieldList& fields, const std::vector<Point>& points,
                          const ProbeOptions& options) {
  detail::GridState& grid = detail::common_grid("query", fields);
  detail::prepare_for_probes(grid, fields, options.interpolation);
  const int width = detail::numbers_per_point(fields);

  std::vector<int> ranks;
  detail::agree(grid.graph, [&] {
    detail::require_probe_limit(std::ssize(points), width);
    ranks = detail::ranks_to_ask(grid, points, options);
  });
  detail::Traffic asked{std::vector<int>(detail::size_of(grid.graph))};
  for (const int rank : ranks) {
    if (rank >= 0) ++asked.counts[rank];
  }
  detail::Traffic answered = asked;
  MPI_Alltoall(asked.counts.data(), 1, MPI_INT, answered.counts.data(), 1, MPI_INT, grid.graph);
  detail::agree(grid.graph, [&] { detail::require_probe_limit(answered.total(), width); });

  std::vector<Index> places(points.size(), -1);  // in the order of the ranks asked
  std::vector<double> coordinates(3 * asked.total());
  std::vector<int> next = asked.starts(1);
  for (std::size_t n = 0; n < points.size(); ++n) {
    if (ranks[n] < 0) continue;
    places[n] = next[ranks[n]]++;
    std::ranges::copy(points[n], &coordinates[3 * places[n]]);
  }
  coordinates = detail::all_to_all(coordinates.data(), asked, answered, 3, grid.graph);

  detail::Interpolator interpolator(options.interpolation);
  for (Index n = 0, count = answered.total(); n < count; ++n) {
    interpolator.add(
        grid.geometry.locate({coordinates[3 * n], coordinates[3 * n + 1], coordinates[3 * n + 2]})
            .value());
  }
  const std::vector<double> answers =
      detail::all_to_all(interpolator.run(fields).data(), answered, asked, width, grid.graph);

  std::vector<double> values(points.size() * width, std::numeric_limits<double>::quiet_NaN());
  for (std::size_t n = 0; n < points.size(); ++n) {
    if (places[n] >= 0) std::copy_n(&answers[places[n] * width], width, &values[n * width]);
  }
  return values;
}

}  // namespace halocart
