#include <random>

#include <halocart/halocart.hpp>

#include "internal/basics.hpp"
#include "internal/files.hpp"
#include "internal/machine.hpp"
#include "tool/commands.hpp"
#include "tool/examination.hpp"
#include "tool/shared_work.hpp"

namespace halocart::tool {
namespace {

class RunningKokkos {
 public:
  RunningKokkos() {
    std::string name = "halocart";
    std::array<char*, 2> arguments{name.data(), nullptr};
    int argc = 1;
    char** argv = arguments.data();
    start_kokkos_together(MPI_COMM_WORLD, argc, argv);
  }
  RunningKokkos(const RunningKokkos&) = delete;
  RunningKokkos& operator=(const RunningKokkos&) = delete;
  ~RunningKokkos() { Kokkos::finalize(); }
};

/// Tells the cells of a periodic grid apart.
struct Label {
  Index nx, n;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION double at(Index i, Index j, Index k) const {
    return static_cast<double>((i + nx) % nx + nx * ((j + n) % n + n * ((k + n) % n)));
  }
  KOKKOS_INLINE_FUNCTION double operator()(Position p) const { return at(p.i, p.j, p.k); }
  KOKKOS_INLINE_FUNCTION void operator()(In<double> u, Position p, Out<Index> wrong) const {
    Index count = 0;
    for (int d = 0; d < 27; ++d) {
      const int di = d % 3 - 1;
      const int dj = d / 3 % 3 - 1;
      const int dk = d / 9 - 1;
      count += u(di, dj, dk) == at(p.i + di, p.j + dj, p.k + dk) ? 0 : 1;
    }
    wrong() = count;
  }
};

/// About 64^3 cells a rank, so that faces exceed the eager limit.
Grid periodic_grid() {
  const int size = size_of(MPI_COMM_WORLD);
  const auto n = static_cast<Index>(64 * std::cbrt(size));
  int largest_factor = 1;  // each needs as many cells on some axis
  for (int rest = size, factor = 2; rest > 1; ++factor) {
    for (; rest % factor == 0; rest /= factor) largest_factor = factor;
  }
  const Index side = std::max<Index>(n, largest_factor);
  return {MPI_COMM_WORLD, {.cells = {side, n, n}, .periodic = {true, true, true}}};
}

Index wrong_with_ghosts(const Field<double>& u, const Label& label) {
  Index wrong = 0;
  reduce("doctor", read(u, box(1)), position(), sum_into(wrong), label);
  return wrong;
}

/// At the lower corner of each block, its up to eight owners must find the sum of their numbers.
Index wrong_owner_sums(const Grid& grid) {
  std::vector<Point> corners(grid.size());
  for (int rank = 0; rank < grid.size(); ++rank) {
    for (int axis = 0; axis < 3; ++axis)
      corners[rank][axis] = grid.faces(axis)[grid.block(rank).lower[axis]];
  }
  const Probes probes(grid, corners);
  const std::vector<Index>& owned = probes.owned_indices();
  const std::vector<double> sums = probes.sum(std::vector<double>(owned.size(), grid.rank() + 1));
  Index wrong = 0;
  for (std::size_t n = 0; n < owned.size(); ++n) {
    double expected = 0;
    for (const int owner : probes.owners(owned[n])) expected += owner + 1;
    wrong += sums[n] == expected ? 0 : 1;
  }
  return wrong;
}

void examine_file(Examination& examination, const Field<double>& u, const Label& label,
                  const Path& directory) {
  examination.announce(text("Writing a file in ", quoted(directory), " in parallel"));
  unsigned number = std::random_device()();
  broadcast(MPI_COMM_WORLD, number);
  const Path path = directory / text("halocart-doctor-", number, ".h5");
  try {
    on_root(MPI_COMM_WORLD, [&] {
      if (!std::filesystem::is_directory(directory)) fail("there is no such directory");
    });
    const double start = clock_seconds();
    write_checkpoint(path, u);
    const double seconds = clock_seconds() - start;
    u.fill(0);
    read_checkpoint(path, u);
    examination.conclude(
        wrong_with_ghosts(u, label),
        fmt::format("ok, {} in {:.2f} s", bytes_text(8 * static_cast<double>(u.domain().count())),
                    seconds));
  } catch (const Error& error) {
    examination.fail(error.what());
  }
  std::error_code missing;
  if (is_root()) std::filesystem::remove(path, missing);
}

}  // namespace

int doctor(const DoctorRequest& request) {
  Examination examination(request.timeout);
  examination.announce(text("Starting Kokkos on ", size_of(MPI_COMM_WORLD), " ranks"));
  const RunningKokkos kokkos;
  examination.conclude(0);
  examine_messages(examination, examine_ranks(examination));

  say("");
  examination.announce("Splitting a periodic grid");
  const Grid grid = periodic_grid();
  examination.conclude(0, text("ok, ", size_text(grid.ranks()), " ranks"));
  examination.announce("Running a neighbour collective");
  examination.conclude(wrong_owner_sums(grid));
  examination.announce("Exchanging halos for a stencil");
  const Field<double> u(grid, "u");
  const Label label{grid.cells()[0], grid.cells()[1]};
  u.fill(label);
  examination.conclude(wrong_with_ghosts(u, label));
  examine_file(examination, u, label, request.directory);
  return examination.finish();
}

}  // namespace halocart::tool
