#include <halocart/io/checkpoint.hpp>

#include "bindings/python/core.hpp"
#include "bindings/python/meeting.hpp"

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

/// Returns the lowest rank on which `condition` holds.
std::optional<int> meet(const Grid& grid, const std::string& call, std::uint64_t arguments,
                        bool condition) {
  Meeting meeting(grid, call, arguments, condition);
  while (!meeting.has_ended()) {
  }
  if (!meeting.same_call()) {
    detail::fail("rank ", grid.rank(), " is in ", call, ", but another rank has ended or is in ",
                 "another call; it is collective, so keep it out of any `if grid.rank == ...`");
  }
  if (!meeting.same_arguments()) {
    detail::fail(call,
                 " has other numbers on some ranks, so the result would depend on the split. ",
                 "For a rank's own values use modify(), for rank 0's scatter(), and for noise ",
                 "hc.random or a seed");
  }
  return meeting.first();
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
      .def("checks_everything",
           [](const Grid& grid) {
             return detail::state_of(grid).checking == detail::Checking::everything;
           })
      .def("meet", meet)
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
