// halocart inside a program that starts MPI and Kokkos itself, on half of its ranks. The program's
// own Kokkos::View is probed where it is.

#include <cstdio>

#include <halocart/halocart.hpp>
namespace hc = halocart;

namespace {

void work_on(MPI_Comm team) {
  const hc::Grid grid(team, {.cells = {32, 32, 32}});
  const hc::Box block = grid.block();

  const Kokkos::View<double***, Kokkos::LayoutLeft> mine("mine", block.extent(0) + 2,
                                                         block.extent(1) + 2, block.extent(2) + 2);
  const auto u = hc::Field<double>::wrap(grid, "u", mine.data(),
                                         {.halo = 1, .layout = {.memory = hc::Memory::device}});

  const auto first = static_cast<double>(block.lower[2]);
  Kokkos::parallel_for(
      "the program's own kernel", mine.extent(2), KOKKOS_LAMBDA(std::size_t k) {
        for (std::size_t j = 0; j < mine.extent(1); ++j) {
          for (std::size_t i = 0; i < mine.extent(0); ++i)
            mine(i, j, k) = (first + static_cast<double>(k) - 0.5) / 32;
        }
      });

  const std::vector<double> values = hc::Probes(grid, {{0.5, 0.5, 0.75}}).sample(u);
  if (grid.rank() == 0) std::printf("%d ranks read %g at z = 0.75\n", grid.size(), values[0]);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm team = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &team);
  if (rank % 2 == 0) work_on(team);  // the other ranks never call halocart
  MPI_Comm_free(&team);
  Kokkos::finalize();
  MPI_Finalize();
}
