// Every owner of a point computes the same bits, so a query asks only one, unless they hold
// copies of their own.

#include <algorithm>
#include <limits>
#include <numeric>

#include "probe/interpolator.hpp"
#include "probe/limits.hpp"
#include "probe/owner_reduction.hpp"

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

struct Question {
  std::size_t point;
  int rank;
  Index place = 0;  ///< in the order of the ranks asked
};

/// For each point inside the domain: to all its owners, or to one, which is this rank where it can.
std::vector<Question> questions_for(const GridState& grid, const std::vector<Point>& points,
                                    const ProbeOptions& options, bool to_all) {
  std::vector<Question> questions;
  try {
    for (std::size_t n = 0; n < points.size(); ++n) {
      const std::optional<GridPoint> located =
          locate_probe(grid.geometry, points[n], static_cast<Index>(n), options);
      if (!located) continue;
      const Owners owners = grid.geometry.owners(*located);
      if (to_all) {
        for (const int owner : owners) questions.push_back({n, owner});
      } else {
        questions.push_back(
            {n, std::ranges::count(owners, grid.rank) > 0 ? grid.rank : owners.ranks[0]});
      }
    }
  } catch (const Error& error) {
    fail("query on rank ", grid.rank, ": ", error.what());
  }
  return questions;
}

}  // namespace
}  // namespace detail

std::vector<double> query(const FieldList& fields, const std::vector<Point>& points,
                          const ProbeOptions& options) {
  detail::GridState& grid = detail::common_grid("query", fields);
  detail::Checksum call;
  for (const AnyField& field : fields) call.add(field.name());
  detail::require_same_call(grid.graph, "query", call.add(options.interpolation).value());
  detail::prepare_for_probes(grid, fields, options.interpolation);
  const int width = detail::numbers_per_point(fields);

  const bool to_all = std::ranges::any_of(
      fields, [](const AnyField& field) { return detail::state_of(field).shared_faces(); });

  std::vector<detail::Question> questions;
  agree(grid.graph, [&] {
    detail::require_probe_limit(std::ssize(points), width);
    questions = detail::questions_for(grid, points, options, to_all);
    detail::require_probe_limit(std::ssize(questions), width);
  });
  detail::Traffic asked{std::vector<int>(detail::size_of(grid.graph))};
  for (const detail::Question& question : questions) ++asked.counts[question.rank];
  detail::Traffic answered = asked;
  MPI_Alltoall(asked.counts.data(), 1, MPI_INT, answered.counts.data(), 1, MPI_INT, grid.graph);
  agree(grid.graph, [&] { detail::require_probe_limit(answered.total(), width); });

  std::vector<double> coordinates(3 * asked.total());
  std::vector<int> next = asked.starts(1);
  for (auto& [point, rank, place] : questions) {
    place = next[rank]++;
    std::ranges::copy(points[point], &coordinates[3 * place]);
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
  for (auto first = questions.begin(); first != questions.end();) {
    const auto last = std::find_if(first, questions.end(), [&](const detail::Question& other) {
      return other.point != first->point;
    });
    const auto count = static_cast<int>(last - first);
    for (int w = 0; w < width; ++w) {
      std::array<double, 8> numbers{};
      for (int n = 0; n < count; ++n) numbers[n] = answers[first[n].place * width + w];
      values[first->point * width + w] = detail::combine_pairwise(numbers, count, detail::mean);
    }
    first = last;
  }
  return values;
}

}  // namespace halocart
