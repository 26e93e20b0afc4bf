#include <optional>

#include "base/caches.hpp"
#include "base/execution.hpp"
#include "base/tuning.hpp"
#include "grid/periods.hpp"

namespace halocart {
namespace detail {
namespace {

/// From the caches of the rank that has least.
Thresholds agreed_thresholds(MPI_Comm comm, MPI_Comm node) {
  const auto [private_bytes, shared_bytes, sharers] = caches();
  // A virtual machine may report a whole socket's cache, which it shares with others.
  const Index per_thread =
      std::min(Index{16} << 20U, shared_bytes / std::min(sharers, size_of(node) * host_threads()));
  std::array<Index, 4> least{per_thread * host_threads(), private_bytes, -host_threads(),
                             tuning().tune ? 1 : 0};
  MPI_Allreduce(MPI_IN_PLACE, least.data(), least.size(), MPI_INT64_T, MPI_MIN, comm);
  Thresholds thresholds{.cache_bytes = least[0],
                        .tile_bytes = std::max(least[1] * 7 / 8, least[0] / -least[2] / 3),
                        .most_threads = static_cast<int>(-least[2]),
                        .tunes = least[3] == 1};
  thresholds.time_tile = tuning().time_tile;
  broadcast(comm, thresholds.time_tile);
  return thresholds;
}

Axes agreed_axes(MPI_Comm comm, const GridOptions& options) {
  if (!mpi_running() || !kokkos_running()) {
    fail("a Grid needs MPI and Kokkos running; make a halocart::Runtime first");
  }
  if (comm == MPI_COMM_NULL) fail("a Grid needs a communicator, but got MPI_COMM_NULL");
  std::optional<Axes> made;
  agree(comm, [&] {
    tuning();  // its Error must come before any work
    made = make_axes(options);
  });
  Axes axes = std::move(made).value();
  require_same_call(comm, "Grid",
                    checksum_of(axes[0].faces(), axes[1].faces(), axes[2].faces(), options.periodic,
                                options.ranks));
  return axes;
}

}  // namespace

GridState::GridState(MPI_Comm ordered, Geometry shape)
    : geometry(std::move(shape)),
      rank(rank_in(ordered)),
      part(geometry.split.part_of_rank(rank)),
      neighbours(geometry.neighbours(part)) {
  const Parts parts = geometry.split.parts();
  std::array<int, 3> periodic{};
  for (int axis = 0; axis < 3; ++axis) periodic[axis] = geometry.axes[axis].periodic() ? 1 : 0;
  MPI_Cart_create(ordered, 3, parts.data(), periodic.data(), 0, cartesian.receive());
  MPI_Comm_set_name(cartesian, cartesian_name);

  // Arrays of full size are never null, which some MPIs refuse even for no neighbours.
  std::array<int, 26> edges{};
  std::array<int, 26> weights{};
  std::ranges::copy(neighbours, edges.begin());
  weights.fill(1);
  const auto degree = static_cast<int>(neighbours.size());
  MPI_Dist_graph_create_adjacent(ordered, degree, edges.data(), weights.data(), degree,
                                 edges.data(), weights.data(), MPI_INFO_NULL, 0, graph.receive());
  MPI_Comm_set_errhandler(graph, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_split_type(ordered, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, node.receive());
  thresholds = agreed_thresholds(ordered, node);
  // A launcher may pass the variable to the ranks of its own node only.
  bool check = tuning().check;
  MPI_Allreduce(MPI_IN_PLACE, &check, 1, MPI_C_BOOL, MPI_LOR, ordered);
  if (check) checking = Checking::everything;
}

GridState& state_of(const Grid& grid) { return *grid.state_; }
Grid grid_of(std::shared_ptr<GridState> state) { return Grid(std::move(state)); }

Grid adopt_grid(MPI_Comm comm, const GridOptions& options, const Box& block, Counting counting) {
  Axes axes = agreed_axes(comm, options);
  // Fortran, which counts from 1, can tell whether the option was given.
  if (counting == Counting::from_zero) require_periods_given(comm, options);
  std::vector<Box> blocks(size_of(comm));
  MPI_Allgather(&block, sizeof(Box), MPI_BYTE, blocks.data(), sizeof(Box), MPI_BYTE, comm);
  Split split = Split::from_blocks(options.cells, blocks, counting);
  for (int axis = 0; axis < 3; ++axis) {
    if (options.ranks[axis] != 0 && options.ranks[axis] != split.parts(axis)) {
      fail("the adopted blocks make ", size_text(split.parts()), " ranks, but the options say ",
           options.ranks, "; leave `ranks` out");
    }
  }
  Communicator ordered;
  MPI_Comm_split(comm, 0, split.rank_of(split.part_of(block.lower)), ordered.receive());
  return grid_of(std::make_shared<GridState>(ordered, Geometry{std::move(axes), std::move(split)}));
}

}  // namespace detail

Grid::Grid(MPI_Comm comm, const GridOptions& options) {
  detail::Axes axes = detail::agreed_axes(comm, options);
  const detail::Parts parts =
      detail::choose_parts(options.cells, detail::size_of(comm), options.ranks);
  state_ = std::make_shared<detail::GridState>(
      comm, detail::Geometry{std::move(axes), detail::Split::even(options.cells, parts)});
}

Grid Grid::adopt(MPI_Comm comm, const GridOptions& options, const Box& block) {
  return detail::adopt_grid(comm, options, block, detail::Counting::from_zero);
}

MPI_Comm Grid::comm() const { return state_->cartesian; }
int Grid::rank() const { return state_->rank; }
std::array<int, 3> Grid::ranks() const { return state_->geometry.split.parts(); }
Index3 Grid::cells() const { return state_->geometry.cells(); }

int Grid::size() const {
  const auto [x, y, z] = ranks();
  return x * y * z;
}

Point Grid::lower() const {
  const auto& [x, y, z] = state_->geometry.axes;
  return {x.lower(), y.lower(), z.lower()};
}

Point Grid::upper() const {
  const auto& [x, y, z] = state_->geometry.axes;
  return {x.upper(), y.upper(), z.upper()};
}

std::array<bool, 3> Grid::periodic() const {
  const auto& [x, y, z] = state_->geometry.axes;
  return {x.periodic(), y.periodic(), z.periodic()};
}

int detail::checked_number(const char* call, AnyAxis axis) {
  if (axis.number < 0 || axis.number > 2)
    fail(call, " needs the axis 0, 1 or 2, but got ", axis.number);
  return axis.number;
}

const std::vector<double>& Grid::faces(AnyAxis axis) const {
  return state_->geometry.axes[detail::checked_number("faces", axis)].faces();
}

Box Grid::block() const { return block(rank()); }

Box Grid::block(int rank) const {
  if (rank < 0 || rank >= size()) {
    detail::fail("there is no rank ", rank, "; the grid has ranks 0 to ", size() - 1);
  }
  const detail::Split& split = state_->geometry.split;
  return split.block(split.part_of_rank(rank));
}

}  // namespace halocart
