#include "particles/rows.hpp"

#include <algorithm>

#include "base/boxes.hpp"
#include "runtime/memory.hpp"

namespace halocart::detail {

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
