#include "grid/periods.hpp"

#include <algorithm>

namespace halocart::detail {

std::optional<Topology> periodic_topology(MPI_Comm comm) {
  int kind = MPI_UNDEFINED;
  MPI_Topo_test(comm, &kind);
  std::array<char, MPI_MAX_OBJECT_NAME> name{};
  int length = 0;
  MPI_Comm_get_name(comm, name.data(), &length);
  if (kind != MPI_CART || std::string_view(name.data()) == cartesian_name) return std::nullopt;
  int count = 0;
  MPI_Cartdim_get(comm, &count);
  std::vector<int> sizes(count);
  Topology topology{sizes, sizes};
  MPI_Cart_get(comm, count, sizes.data(), topology.periods.data(), topology.coordinates.data());
  for (int& period : topology.periods) period = period != 0 ? 1 : 0;
  if (std::ranges::count(topology.periods, 1) == 0) return std::nullopt;
  return topology;
}

void require_periods_given(MPI_Comm comm, const GridOptions& options) {
  if (options.periodic != std::array{false, false, false} || !periodic_topology(comm)) return;
  fail(
      "the communicator is Cartesian and periodic, but the options make no axis periodic; set "
      "`periodic`, or for a grid with walls all around, pass a communicator without periods");
}

}  // namespace halocart::detail
