#include <chrono>
#include <thread>

#include <halocart/io/checkpoint.hpp>

#include "bindings/python/core.hpp"
#include "grid/grid_state.hpp"

namespace halocart::python {
namespace {

using Three = std::array<int, 3>;

Grid make_grid(std::optional<int> comm, const Index3& cells, const Point& lower, const Point& upper,
               const std::array<bool, 3>& periodic, const Three& ranks,
               const std::array<std::optional<std::vector<double>>, 3>& faces) {
  const auto along = [&](int axis) { return faces[axis] ? Faces(*faces[axis]) : Faces(); };
  return new_grid(comm, [&](MPI_Comm over) {
    return Grid(over, {cells, lower, upper, periodic, ranks, along(0), along(1), along(2)});
  });
}

/// The lowest rank on which `condition` holds. A long wait is spent asleep, and so leaves the cores
/// to a compiler that another rank has started.
std::optional<int> first_rank_with(const Grid& grid, bool condition) {
  using namespace std::chrono_literals;
  int first = condition ? grid.rank() : grid.size();
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, detail::state_of(grid).graph, &request);
  const auto start = std::chrono::steady_clock::now();
  for (int done = 0; done == 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE)) {
    if (std::chrono::steady_clock::now() - start > 50ms) std::this_thread::sleep_for(1ms);
  }
  return first < grid.size() ? std::optional(first) : std::nullopt;
}

nb::bytes broadcast_from(const Grid& grid, const nb::bytes& given, int root) {
  std::string bytes(given.c_str(), given.size());
  detail::broadcast(detail::state_of(grid).graph, bytes, root);
  return nb::bytes(bytes.data(), bytes.size());
}

}  // namespace

void bind_grids(nb::module_& module) {
  nb::class_<Grid>(module, "Grid")
      .def("rank", &Grid::rank)
      .def("size", &Grid::size)
      .def("ranks", &Grid::ranks)
      .def("cells", &Grid::cells)
      .def("periodic", &Grid::periodic)
      .def("faces", [](const Grid& grid, int axis) { return flat_array(grid.faces(axis)); })
      .def("block", [](const Grid& grid) { return corners_of(grid.block()); })
      .def("comm", [](const Grid& grid) { return MPI_Comm_c2f(grid.comm()); })
      .def("first_rank_with", first_rank_with)
      .def("broadcast", broadcast_from);
  module.def("make_grid", make_grid, nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg());
  module.def(
      "read_grid",
      [](std::optional<int> comm, const std::filesystem::path& path, const Three& ranks) {
        return new_grid(comm, [&](MPI_Comm over) { return read_grid(over, path, ranks); });
      },
      nb::arg().none(), nb::arg(), nb::arg());
}

}  // namespace halocart::python
