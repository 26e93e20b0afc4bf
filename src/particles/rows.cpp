#include "particles/rows.hpp"

#include <algorithm>
#include <numeric>

#include "base/boxes.hpp"
#include "runtime/memory.hpp"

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

Rows in_order_of_ids(const GridState& grid, Rows rows, Index total, std::int64_t bound) {
  const int size = size_of(grid.graph);
  if (size > 1) {
    std::vector<std::int64_t> ids(rows.count());
    for (Index n = 0; n < rows.count(); ++n) ids[n] = rows.id(n);
    std::ranges::sort(ids);
    // Each rank's first id is found bit by bit: the largest with no more below it than the earlier
    // ranks take.
    std::vector<std::int64_t> firsts(size);
    std::vector<Index> below(size);
    for (auto bit = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(bound)));
         bit > 0; bit /= 2) {
      for (int rank = 0; rank < size; ++rank)
        below[rank] = std::ranges::lower_bound(ids, firsts[rank] + bit) - ids.begin();
      MPI_Allreduce(MPI_IN_PLACE, below.data(), size, MPI_INT64_T, MPI_SUM, grid.graph);
      for (int rank = 1; rank < size; ++rank)
        firsts[rank] += below[rank] <= share_of(total, rank, size)[0] ? bit : 0;
    }
    std::vector<int> ranks(rows.count());
    for (Index n = 0; n < rows.count(); ++n)
      ranks[n] =
          static_cast<int>(std::ranges::upper_bound(firsts, rows.id(n)) - firsts.begin()) - 1;
    rows = trade(grid, rows, ranks, Partners::all_ranks, [&](Index arriving) {
      require_memory(grid, 8 * rows.width * (rows.count() + arriving),
                     "sorting particles for a file");
    });
  }
  rows.sort_by_id();
  return rows;
}

void require_memory(const GridState& grid, Index bytes, std::string_view what) {
  MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_INT64_T, MPI_SUM, grid.node);
  agree(grid.graph, [&] {
    constexpr Index small = Index{64} << 20U;
    const Index available = rank_in(grid.node) == 0 && bytes > small ? available_memory() : bytes;
    if (bytes <= available) return;
    fail("there is no memory for ", what, ", which takes ", bytes_text(static_cast<double>(bytes)),
         " on a node that has ", bytes_text(static_cast<double>(available)),
         " left; use fewer particles or more nodes");
  });
}

}  // namespace halocart::detail
