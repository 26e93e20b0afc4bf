#include "solver/merger.hpp"

#include <limits>

#include "field/host_copies.hpp"

namespace halocart::detail {
namespace {

int count_of(const std::vector<double>& values) { return static_cast<int>(values.size()); }

}  // namespace

Merger::Merger(GridState& grid, const Split& split) : grid_(grid) {
  const Split& before = grid.geometry.split;
  if (Box{{}, before.largest()}.count() > std::numeric_limits<int>::max())
    fail("the solver cannot join blocks of more than 2^31 cells; make all at least 2 cells thick");
  const Box block = before.block(grid.part);
  const Box whole = split.block(split.part_of(block.lower));
  leader_ = before.rank_of(before.part_of(whole.lower));
  mine_.resize(block.count());
  // Leaders keep their order, which is that of the merged split too.
  Communicator leaders;
  MPI_Comm_split(grid.graph, leader_ == grid.rank ? 0 : MPI_UNDEFINED, 0, leaders.receive());
  if (leader_ != grid.rank) return;

  merged_ = grid_of(std::make_shared<GridState>(leaders, Geometry{grid.geometry.axes, split}));
  const Parts last = before.part_of(relative_to(whole.upper, {1, 1, 1}));
  for (int x = grid.part[0]; x <= last[0]; ++x) {
    for (int y = grid.part[1]; y <= last[1]; ++y) {
      for (int z = grid.part[2]; z <= last[2]; ++z) {
        const Box box = relative_to(before.block({x, y, z}), whole.lower);
        members_.push_back({before.rank_of({x, y, z}), box, std::vector<double>(box.count())});
      }
    }
  }
  requests_.resize(members_.size());
}

void Merger::collect(const FieldState& part, FieldState* whole) {
  for (std::size_t n = 0; n < members_.size(); ++n) {
    auto& [rank, box, values] = members_[n];
    MPI_Irecv(values.data(), count_of(values), MPI_DOUBLE, rank, merge_tag, grid_.graph,
              &requests_[n]);
  }
  download(part, part.layout.own, mine_.data(), dense_strides(part.layout.own.upper));
  MPI_Send(mine_.data(), count_of(mine_), MPI_DOUBLE, leader_, merge_tag, grid_.graph);
  if (whole == nullptr) return;
  for (std::size_t n = 0; n < members_.size(); ++n) {
    const auto& [rank, box, values] = members_[n];
    MPI_Wait(&requests_[n], MPI_STATUS_IGNORE);
    upload(*whole, box, values.data(), dense_strides(box.extents()));
  }
  after_write(*whole);
}

void Merger::deal_out(const FieldState* whole, FieldState& part) {
  for (std::size_t n = 0; n < members_.size(); ++n) {
    auto& [rank, box, values] = members_[n];
    download(*whole, box, values.data(), dense_strides(box.extents()));
    MPI_Isend(values.data(), count_of(values), MPI_DOUBLE, rank, merge_tag, grid_.graph,
              &requests_[n]);
  }
  MPI_Recv(mine_.data(), count_of(mine_), MPI_DOUBLE, leader_, merge_tag, grid_.graph,
           MPI_STATUS_IGNORE);
  for (MPI_Request& request : requests_) MPI_Wait(&request, MPI_STATUS_IGNORE);
  upload(part, part.layout.own, mine_.data(), dense_strides(part.layout.own.upper));
  after_write(part);
}

}  // namespace halocart::detail
