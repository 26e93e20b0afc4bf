#include "solver/merger.hpp"

#include "base/boxes.hpp"

namespace halocart::detail {

Merger::Merger(GridState& grid, const Split& split) {
  const Split& before = grid.geometry.split;
  const Box whole = split.block(split.part_of(before.block(grid.part).lower));
  const int leader = before.rank_of(before.part_of(whole.lower));
  // Leaders keep their order, which is that of the merged split too.
  Communicator leaders;
  MPI_Comm_split(grid.graph, leader == grid.rank ? 0 : MPI_UNDEFINED, 0, leaders.receive());
  Parts last = grid.part;
  if (leader == grid.rank) {
    merged_ = grid_of(std::make_shared<GridState>(leaders, Geometry{grid.geometry.axes, split}));
    last = before.part_of(relative_to(whole.upper, {1, 1, 1}));
  }
  for (int x = grid.part[0]; x <= last[0]; ++x) {
    for (int y = grid.part[1]; y <= last[1]; ++y) {
      for (int z = grid.part[2]; z <= last[2]; ++z) {
        const int member = before.rank_of({x, y, z});
        to_leader_.push_back({member, leader, before.block({x, y, z})});
        from_leader_.push_back({leader, member, before.block({x, y, z})});
      }
    }
  }
}

void Merger::collect(const FieldState& part, FieldState* whole) {
  redistribute(part, to_leader_, {&part}, {whole}, buffer_);
  if (whole != nullptr) after_write(*whole);
}

void Merger::deal_out(const FieldState* whole, FieldState& part) {
  redistribute(part, from_leader_, {whole}, {&part}, buffer_);
  after_write(part);
}

}  // namespace halocart::detail
