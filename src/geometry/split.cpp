#include "geometry/split.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "base/text.hpp"

namespace halocart::detail {
namespace {

/// A cut across x costs more than its area: its ghosts use one value of each cache line that they
/// touch, and it shortens the vector rows.
constexpr std::array<double, 3> cut_weights{3, 1, 1};

double halo_cost(const Index3& cells, const Parts& parts) {
  double cost = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const auto area = static_cast<double>(cells[(axis + 1) % 3] * cells[(axis + 2) % 3]);
    cost += cut_weights[axis] * area * (parts[axis] - 1);
  }
  return cost;
}

std::vector<int> divisors(int number) {
  std::vector<int> found;
  for (int d = 1; d <= number / d; ++d) {
    if (number % d != 0) continue;
    found.push_back(d);
    if (d != number / d) found.push_back(number / d);
  }
  std::ranges::sort(found);
  return found;
}

std::string ranks_beside(const Parts& gap, const std::map<Parts, std::size_t>& holders) {
  std::string ranks;
  for (const auto& [part, rank] : holders) {
    if (std::abs(part[0] - gap[0]) + std::abs(part[1] - gap[1]) + std::abs(part[2] - gap[2]) == 1)
      ranks += text(ranks.empty() ? ", which lie beside those of rank " : " and rank ", rank);
  }
  return ranks;
}

}  // namespace

Split::Split(std::array<std::vector<Index>, 3> cuts) : cuts_(std::move(cuts)) {
  for (int axis = 0; axis < 3; ++axis) {
    thinnest_[axis] = cuts_[axis].back();
    for (int part = 0; part < parts(axis); ++part) {
      const Index cells = cuts_[axis][part + 1] - cuts_[axis][part];
      if (cells > 0) thinnest_[axis] = std::min(thinnest_[axis], cells);
      largest_[axis] = std::max(largest_[axis], cells);
    }
  }
}

Split Split::even(const Index3& cells, const Parts& parts) {
  std::array<std::vector<Index>, 3> cuts;
  for (int axis = 0; axis < 3; ++axis) {
    const Index size = cells[axis] / parts[axis];
    const Index larger = cells[axis] % parts[axis];
    for (Index p = 0; p <= parts[axis]; ++p) cuts[axis].push_back(p * size + std::min(p, larger));
  }
  return Split(std::move(cuts));
}

Split Split::from_blocks(const Index3& cells, std::span<const Box> blocks, Counting counting) {
  const bool from_one = counting == Counting::from_one;
  const auto shown = [&](const Box& box) {
    const auto range = [&](int axis) { return text(box.lower[axis] + 1, ":", box.upper[axis]); };
    return from_one ? text("(", range(0), ", ", range(1), ", ", range(2), ")") : to_text(box);
  };
  std::array<std::map<Index, std::size_t>, 3> cut_by;  // each cut, and a rank that has it
  for (std::size_t rank = 0; rank < blocks.size(); ++rank) {
    const Box& block = blocks[rank];
    for (int axis = 0; axis < 3; ++axis) {
      if (block.lower[axis] < 0 || block.lower[axis] >= block.upper[axis] ||
          block.upper[axis] > cells[axis]) {
        fail("rank ", rank, " gives the block ", shown(block),
             ", which is empty or not within the ", size_text(cells),
             " cells; indices count cells, ",
             from_one ? "from 1" : "start at 0 and leave out the upper end");
      }
      cut_by[axis].emplace(block.lower[axis], rank);
      cut_by[axis].emplace(block.upper[axis], rank);
    }
  }
  std::array<std::vector<Index>, 3> cuts;
  for (int axis = 0; axis < 3; ++axis) {
    cut_by[axis].emplace(0, 0);
    cut_by[axis].emplace(cells[axis], 0);
    for (const auto& [cut, rank] : cut_by[axis]) cuts[axis].push_back(cut);
  }
  Split split(std::move(cuts));

  std::map<Parts, std::size_t> holders;
  for (std::size_t rank = 0; rank < blocks.size(); ++rank) {
    const Parts part = split.part_of(blocks[rank].lower);
    for (int axis = 0; axis < 3; ++axis) {
      const Index cut = split.cuts(axis)[part[axis] + 1];
      if (cut == blocks[rank].upper[axis]) continue;
      fail("the blocks do not line up: rank ", cut_by[axis][cut], " has a side ",
           from_one ? "after " : "at ", axis_names[axis], " index ", cut,
           ", which is inside the block of rank ", rank, ", ", shown(blocks[rank]),
           "; each cut must run through the whole grid");
    }
    if (const auto [holder, is_new] = holders.emplace(part, rank); !is_new) {
      fail("ranks ", holder->second, " and ", rank, " both give the block ", shown(blocks[rank]));
    }
  }
  for (int x = 0; x < split.parts(0); ++x) {
    for (int y = 0; y < split.parts(1); ++y) {
      for (int z = 0; z < split.parts(2); ++z) {
        if (holders.contains({x, y, z})) continue;
        fail("no rank gives the cells ", shown(split.block({x, y, z})),
             ranks_beside({x, y, z}, holders));
      }
    }
  }
  return split;
}

int Split::part_of(int axis, Index cell) const {
  const std::vector<Index>& cuts = cuts_[axis];
  const auto above = std::ranges::upper_bound(cuts, std::min(cell, cuts.back() - 1));
  return static_cast<int>(above - cuts.begin()) - 1;
}

Parts Split::part_of(const Index3& cell) const {
  return {part_of(0, cell[0]), part_of(1, cell[1]), part_of(2, cell[2])};
}

Box Split::block(const Parts& part) const {
  Box cells;
  for (int axis = 0; axis < 3; ++axis) {
    cells.lower[axis] = cuts_[axis][part[axis]];
    cells.upper[axis] = cuts_[axis][part[axis] + 1];
  }
  return cells;
}

std::optional<Parts> best_parts(const Index3& cells, int ranks, const Parts& wanted,
                                const Index3& thickness) {
  const auto fits = [&](int axis, int parts) {
    return (wanted[axis] == 0 || wanted[axis] == parts) &&
           (parts == 1 || cells[axis] / parts >= std::max<Index>(thickness[axis], 1));
  };
  std::optional<Parts> best;
  double least = std::numeric_limits<double>::infinity();
  // Among equals the first wins: fewest cuts across x, then across y.
  for (const int x : divisors(ranks)) {
    for (const int y : divisors(ranks / x)) {
      const Parts parts{x, y, ranks / x / y};
      if (!fits(0, x) || !fits(1, y) || !fits(2, parts[2])) continue;
      if (const double cost = halo_cost(cells, parts); cost < least) {
        least = cost;
        best = parts;
      }
    }
  }
  return best;
}

Parts choose_parts(const Index3& cells, int ranks, const Parts& wanted) {
  // The fields' halos are not known yet, so leave room for the usual ones where that is possible.
  for (const Index thickness : {4, 2, 1}) {
    if (const auto parts = best_parts(cells, ranks, wanted, {thickness, thickness, thickness}))
      return *parts;
  }
  const std::string problem = text(size_text(cells), " cells cannot be split over ", ranks,
                                   ranks == 1 ? " rank" : " ranks");
  if (const auto parts = best_parts(cells, ranks)) {
    fail(problem, " as ranks = ", wanted, ": the three numbers must multiply to ", ranks,
         ", and none may exceed its axis's cells. Use ", *parts, ", or 0 to let halocart choose");
  }
  int fewer = ranks - 1;
  while (!best_parts(cells, fewer)) --fewer;
  fail(problem, " with a cell in every block; use ", fewer, fewer == 1 ? " rank" : " ranks",
       ", or more cells");
}

}  // namespace halocart::detail
