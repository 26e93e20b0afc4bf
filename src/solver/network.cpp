#include "solver/network.hpp"

#include <algorithm>
#include <numeric>

#include <halocart/detail/base/for_each_point.hpp>

#include "grid/rows.hpp"
#include "solver/smoothing.hpp"

namespace halocart::detail {
namespace {

/// A level with so few nodes is solved outright.
constexpr Index most_to_invert = 256;
/// A correction that is constant over each node has steps, and so comes out about half too small.
/// Any factor below 2 keeps the cycle positive, where the level is visited twice or solved
/// outright.
constexpr double overcorrection = 1.6;
/// A level is visited twice once the cells have fallen by this factor, so that the work still
/// falls.
constexpr double fall_for_two_visits = 3.5;

double* numbers_in(const Buffer& buffer) { return reinterpret_cast<double*>(buffer.data()); }

/// The pivots are sums of positive terms, so no contrast costs digits. Where nothing is grounded,
/// the last is exactly 0, and that node's value is taken as 0.
std::vector<double> inverse_of(const Graph& graph) {
  const std::size_t count = graph.keys.size();
  std::vector<double> weights(count * count);  // above the diagonal
  for (std::size_t n = 0; n < count; ++n) {
    for (std::int32_t e = graph.starts[n]; e < graph.starts[n + 1]; ++e)
      weights[n * count + graph.edges[e].node] = graph.edges[e].weight;
  }
  std::vector<double> grounds = graph.grounds;
  std::vector<double> inverse(count * count);
  std::vector<double> per_pivot(count);
  const auto add_row = [&](std::vector<double>& matrix, std::size_t to, double factor,
                           std::size_t from) {
    for (std::size_t m = 0; m < count && factor != 0; ++m)
      matrix[to * count + m] += factor * matrix[from * count + m];
  };
  for (std::size_t n = 0; n < count; ++n) {
    const std::span later = std::span(weights).subspan(n * count + n + 1, count - n - 1);
    const double pivot = std::accumulate(later.begin(), later.end(), grounds[n]);
    per_pivot[n] = pivot > 0 ? 1 / pivot : 0;
    inverse[n * count + n] = 1;
    for (std::size_t m = n + 1; m < count; ++m) {
      const double share = weights[n * count + m] * per_pivot[n];
      grounds[m] += share * grounds[n];
      add_row(weights, m, share, n);
      add_row(inverse, m, share, n);
    }
  }
  for (std::size_t n = count; n-- > 0;) {
    for (std::size_t m = n + 1; m < count; ++m) add_row(inverse, n, weights[n * count + m], m);
    for (double& entry : std::span(inverse).subspan(n * count, count)) entry *= per_pivot[n];
  }
  return inverse;
}

/// A Jacobi step, or the residual where `factor` is 0.
struct NetworkSweep {
  const std::int32_t *first_edge, *others;
  const double *weights, *grounds, *inverse_diagonal, *rhs, *from;
  double* to;
  double factor;

  KOKKOS_INLINE_FUNCTION void operator()(Index n, Index /*j*/, Index /*k*/) const {
    const double own = from[n];
    double residual = rhs[n] - grounds[n] * own;
    for (std::int32_t e = first_edge[n]; e < first_edge[n + 1]; ++e)
      residual += weights[e] * (from[others[e]] - own);
    to[n] = factor == 0 ? residual : own + factor * inverse_diagonal[n] * residual;
  }
};

void multiply(Index count, double factor, const double* diagonal, const double* from, double* to) {
  for_each_point(
      "halocart relax", {{}, {count, 1, 1}},
      KOKKOS_LAMBDA(Index n, Index, Index) { to[n] = factor * diagonal[n] * from[n]; });
}

void multiply(Index count, const double* matrix, const double* from, double* to) {
  for_each_point(
      "halocart last level", {{}, {count, 1, 1}}, KOKKOS_LAMBDA(Index n, Index, Index) {
        double sum = 0;
        for (Index m = 0; m < count; ++m) sum += matrix[n * count + m] * from[m];
        to[n] = sum;
      });
}

}  // namespace

// NOLINTBEGIN(misc-no-recursion): through the levels

Network::Network(const GridState& grid, const Nodes& fine,
                 FunctionRef<std::int32_t(std::int32_t)> place, LevelCells cells,
                 Index last_twice) {
  cells.coarsen();
  Aggregation made = aggregate(grid, fine, cells);
  const Graph& graph = made.coarse;
  count_ = std::ssize(graph.keys);
  const auto own = static_cast<std::int32_t>(fine.keys.size());
  for (std::int32_t& child : made.children) child = child < own ? place(child) : own - child - 1;
  for (NodeAt& emigrant : made.emigrants) emigrant.second = place(emigrant.second);
  first_child_.values = std::move(made.first_child);
  children_.values = std::move(made.children);
  or_abort([&] {
    first_child_.publish();
    children_.publish();
    guests_.plan(grid, made.emigrants, made.guests_from);
  });
  store(grid, graph);

  Index all = count_;
  MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT64_T, MPI_SUM, grid.graph);
  if (cells.are_few() && all <= most_to_invert) {
    inverse_.values = inverse_of(graph);
    or_abort([&] { inverse_.publish(); });
    return;
  }
  is_visited_twice_ =
      fall_for_two_visits * static_cast<double>(cells.count()) <= static_cast<double>(last_twice);
  const auto read = [&](std::int32_t node, std::vector<Edge>& edges) {
    return graph.read(node, edges);
  };
  next_ = std::make_unique<Network>(
      grid, Nodes{graph.keys, read}, [](std::int32_t node) { return node; }, cells,
      is_visited_twice_ ? cells.count() : last_twice);
}

void Network::store(const GridState& grid, const Graph& graph) {
  std::vector<NodeAt> ghosts;
  for (const Edge& edge : graph.edges) {
    if (edge.rank != grid.rank) ghosts.emplace_back(edge.rank, edge.node);
  }
  std::ranges::sort(ghosts);
  ghosts.erase(std::ranges::unique(ghosts).begin(), ghosts.end());
  Rows requests(2);
  std::vector<int> sources;
  for (const auto& [rank, node] : ghosts) {
    requests.numbers.insert(requests.numbers.end(), {1.0 * grid.rank, 1.0 * node});
    sources.push_back(rank);
  }
  requests = trade(grid, requests, sources, Partners::all_ranks, [](Index /*arriving*/) {});
  std::vector<NodeAt> sent(requests.count());
  for (Index n = 0; n < requests.count(); ++n)
    sent[n] = {static_cast<std::int32_t>(requests[n][0]),
               static_cast<std::int32_t>(requests[n][1])};

  or_abort([&] {
    ghosts_.plan(grid, sent, sources);
    first_edge_.values = graph.starts;
    grounds_.values = graph.grounds;
    others_.values.reserve(graph.edges.size());
    weights_.values.reserve(graph.edges.size());
    for (Index n = 0; n < count_; ++n) {
      double diagonal = graph.grounds[n];
      for (std::int32_t e = graph.starts[n]; e < graph.starts[n + 1]; ++e) {
        const auto& [key, rank, node, weight] = graph.edges[e];
        others_.values.push_back(
            rank == grid.rank ? node
                              : static_cast<std::int32_t>(
                                    count_ + (std::ranges::lower_bound(ghosts, NodeAt{rank, node}) -
                                              ghosts.begin())));
        weights_.values.push_back(weight);
        diagonal += weight;
      }
      inverse_diagonal_.values.push_back(diagonal > 0 ? 1 / diagonal : 0);
    }
    for (Table<std::int32_t>* table : {&first_edge_, &others_}) table->publish();
    for (Table<double>* table : {&weights_, &grounds_, &inverse_diagonal_}) table->publish();
    for (Buffer* buffer : {&rhs_, &solution_, &scratch_})
      buffer->reserve("halocart solver level", 8 * (count_ + std::ssize(ghosts)));
  });
}

void Network::correct(const double* residual, double* solution) {
  const Box all{{}, {count_, 1, 1}};
  const std::int32_t* first = first_child_.device();
  const std::int32_t* children = children_.device();
  double* guests = guests_.arrived();
  double* rhs = numbers_in(rhs_);
  guests_.fetch(residual);
  for_each_point(
      "halocart restrict", all, KOKKOS_LAMBDA(Index n, Index, Index) {
        double sum = 0;
        for (std::int32_t c = first[n]; c < first[n + 1]; ++c)
          sum += children[c] >= 0 ? residual[children[c]] : guests[-1 - children[c]];
        rhs[n] = sum;
      });
  cycle(true);
  if (is_visited_twice_) cycle(false);
  const double factor = is_visited_twice_ || !next_ ? overcorrection : 1;
  const double* found = numbers_in(solution_);
  for_each_point(
      "halocart interpolate", all, KOKKOS_LAMBDA(Index n, Index, Index) {
        const double change = factor * found[n];
        for (std::int32_t c = first[n]; c < first[n + 1]; ++c) {
          if (children[c] >= 0) {
            solution[children[c]] += change;
          } else {
            guests[-1 - children[c]] = change;
          }
        }
      });
  guests_.add_back(solution);
}

void Network::cycle(bool from_zero) {
  double* solution = numbers_in(solution_);
  double* scratch = numbers_in(scratch_);
  const double* rhs = numbers_in(rhs_);
  if (!next_) return multiply(count_, inverse_.device(), rhs, solution);
  const auto sweep = [&](double factor, double* from, double* to) {
    ghosts_.fetch(from, from + count_);
    for_each_point(
        "halocart relax", {{}, {count_, 1, 1}},
        NetworkSweep{first_edge_.device(), others_.device(), weights_.device(), grounds_.device(),
                     inverse_diagonal_.device(), rhs, from, to, factor});
  };
  from_zero ? multiply(count_, relaxations[0], inverse_diagonal_.device(), rhs, scratch)
            : sweep(relaxations[0], solution, scratch);
  sweep(relaxations[1], scratch, solution);
  sweep(0, solution, scratch);
  next_->correct(scratch, solution);
  sweep(relaxations[0], solution, scratch);
  sweep(relaxations[1], scratch, solution);
}

// NOLINTEND(misc-no-recursion)

}  // namespace halocart::detail
