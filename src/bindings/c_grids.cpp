#include "base/boxes.hpp"
#include "bindings/handles.hpp"
#include "runtime/start_kokkos.hpp"

using namespace halocart;
using namespace halocart::detail;

namespace {

std::vector<int> ranks_in(MPI_Comm callers, MPI_Comm grids) {
  int relation = 0;
  MPI_Comm_compare(callers, grids, &relation);
  if (relation == MPI_CONGRUENT) return {};
  std::vector<int> ranks(size_of(grids));
  const int mine = rank_in(callers);
  MPI_Allgather(&mine, 1, MPI_INT, ranks.data(), 1, MPI_INT, grids);
  return ranks;
}

}  // namespace

GridOptions detail::grid_options_of(const halocart_grid_options& options) {
  GridOptions taken;
  for (int axis = 0; axis < 3; ++axis) {
    const Index cells = taken.cells[axis] = options.cells[axis];
    taken.lower[axis] = options.lower[axis];
    if (options.lower[axis] != 0 || options.upper[axis] != 0)
      taken.upper[axis] = options.upper[axis];
    taken.periodic[axis] = options.periodic[axis] != 0;
    taken.ranks[axis] = options.ranks[axis];
    if (const double* faces = options.faces[axis];
        faces != nullptr && cells > 0 && cells <= max_cells_per_axis)
      *std::array{&taken.x, &taken.y, &taken.z}[axis] =
          std::vector<double>(faces, faces + cells + 1);
  }
  return taken;
}

halocart_grid* detail::make_grid(MPI_Comm comm, const GridOptions& options, const Box* block,
                                 Counting counting) {
  if (!mpi_running()) fail("a grid needs MPI running; call MPI_Init first");
  if (comm == MPI_COMM_NULL) fail("a grid needs a communicator, but got MPI_COMM_NULL");
  start_kokkos_until_mpi_ends(comm);
  const Grid grid =
      block != nullptr ? adopt_grid(comm, options, *block, counting) : Grid(comm, options);
  const auto shared = std::make_shared<SharedByHandles>();
  shared->callers_ranks = ranks_in(comm, grid.comm());
  return new halocart_grid{grid, shared};
}

halocart_status halocart_grid_create(MPI_Comm comm, const halocart_grid_options* options,
                                     halocart_grid** grid) {
  return guarded([&] {
    halocart_grid*& made = result(grid);
    made = make_grid(comm, grid_options_of(*given(options, "grid's options")), nullptr,
                     Counting::from_zero);
  });
}

halocart_status halocart_grid_adopt(MPI_Comm comm, const halocart_grid_options* options,
                                    const int64_t* first, const int64_t* count,
                                    halocart_grid** grid) {
  return guarded([&] {
    halocart_grid*& made = result(grid);
    Box block;
    for (int axis = 0; axis < 3; ++axis) {
      const Index lower = given(first, "first index")[axis];
      block = with_range(block, axis, lower, lower + given(count, "count")[axis]);
    }
    made = make_grid(comm, grid_options_of(*given(options, "grid's options")), &block,
                     Counting::from_zero);
  });
}

halocart_status halocart_grid_block(const halocart_grid* grid, int64_t* first, int64_t* count) {
  return guarded([&] { give_box(given(grid, "grid")->grid.block(), first, count); });
}

void halocart_grid_free(halocart_grid* grid) { delete grid; }
