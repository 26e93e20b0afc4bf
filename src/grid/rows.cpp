#include "grid/rows.hpp"

#include <algorithm>
#include <numeric>

namespace halocart::detail {

void Rows::sort_by_id() {
  std::vector<std::pair<std::int64_t, Index>> order(count());
  for (Index n = 0; n < count(); ++n) order[n] = {id(n), n};
  std::ranges::sort(order);
  Rows sorted(width, count());
  for (Index n = 0; n < count(); ++n) std::copy_n((*this)[order[n].second], width, sorted[n]);
  *this = std::move(sorted);
}

Rows trade(const GridState& grid, const Rows& rows, std::span<const int> ranks, Partners partners,
           FunctionRef<void(Index arriving)> approve) {
  // The partners in rising order. Among neighbours this rank itself comes last.
  const bool is_near = partners == Partners::neighbours;
  const std::size_t slots = is_near ? grid.neighbours.size() + 1 : size_of(grid.graph);
  const auto rank_of = [&](std::size_t slot) {
    return !is_near            ? static_cast<int>(slot)
           : slot + 1 == slots ? grid.rank
                               : grid.neighbours[slot];
  };
  const auto slot_of = [&](int rank) -> std::size_t {
    if (!is_near) return rank;
    return rank == grid.rank
               ? slots - 1
               : std::ranges::lower_bound(grid.neighbours, rank) - grid.neighbours.begin();
  };
  std::vector<Index> leaving(slots);
  for (const int rank : ranks) {
    if (rank != no_rank) ++leaving[slot_of(rank)];
  }
  std::vector<Index> arriving = leaving;
  (is_near ? MPI_Neighbor_alltoall : MPI_Alltoall)(leaving.data(), 1, MPI_INT64_T, arriving.data(),
                                                   1, MPI_INT64_T, grid.graph);
  const Index total = std::reduce(arriving.begin(), arriving.end());
  approve(total);

  std::vector<Index> ends(slots);
  std::exclusive_scan(leaving.begin(), leaving.end(), ends.begin(), Index{0});
  Rows outgoing(rows.width, ends.back() + leaving.back());
  for (Index n = 0; n < rows.count(); ++n) {
    if (ranks[n] != no_rank) std::copy_n(rows[n], rows.width, outgoing[ends[slot_of(ranks[n])]++]);
  }
  Rows incoming(rows.width, total);
  std::vector<MPI_Request> requests;
  const auto post = [&](auto call, double* numbers, Index count, int rank) {
    constexpr Index most = Index{1} << 27U;
    for (Index done = 0; done < count * rows.width; done += most) {
      call(numbers + done, static_cast<int>(std::min(most, count * rows.width - done)),
           MPI_UINT64_T, rank, move_tag, grid.graph, &requests.emplace_back());
    }
  };
  for (Index slot = 0, first = 0; slot < std::ssize(ends); first += arriving[slot++]) {
    double* own = outgoing[ends[slot] - leaving[slot]];
    if (rank_of(slot) == grid.rank) {
      std::copy_n(own, leaving[slot] * rows.width, incoming[first]);
    } else {
      post(MPI_Irecv, incoming[first], arriving[slot], rank_of(slot));
      post(MPI_Isend, own, leaving[slot], rank_of(slot));
    }
  }
  for (MPI_Request& request : requests) MPI_Wait(&request, MPI_STATUS_IGNORE);
  return incoming;
}

}  // namespace halocart::detail
