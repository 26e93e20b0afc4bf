// Uses of the library that need a job of their own. test_library.py runs them.

#include <cstdio>
#include <limits>
#include <map>
#include <numeric>
#include <optional>
#include <stdexcept>

#include <halocart/halocart.hpp>

#include "grid/grid_state.hpp"
#include "io/hdf5.hpp"

namespace hc = halocart;

namespace {

hc::Grid small_grid() { return {MPI_COMM_WORLD, {.cells = {8, 8, 8}}}; }

void lone_exception(const hc::Grid& grid) {
  const hc::Field<double> u(grid, "u");
  if (grid.rank() == 1) throw std::runtime_error("trouble on one rank");
  std::printf("%g\n", hc::sum(u));
}

void shared_exception(const hc::Grid& grid) { const hc::Probes outside(grid, {{2, 0, 0}}); }

void different_points(const hc::Grid& grid) {
  const hc::Probes own(grid, {{0.1 * grid.rank(), 0, 0}});
}

void wrong_count(const hc::Grid& grid) {
  const hc::Probes probes(grid, {{0.5, 0.5, 0.5}});
  std::printf("%g\n", probes.average(std::vector<double>(1 + grid.rank())).at(0));
}

/// The loop inside the second kernel has no fixed length, so no compiler can unroll it.
void two_kernels(const hc::Grid& /*unused*/) {
  const hc::Field<double> u(hc::Grid(MPI_COMM_WORLD, {.cells = {64, 16, 16}}), "u");
  for (int step = 0; step < 5; ++step) {
    hc::apply(
        "smooth", hc::update(u),
        KOKKOS_LAMBDA(hc::Out<double> x) { x() = hc::math::exp(hc::math::sin(x())); });
    hc::apply(
        "100%s\x1b", hc::update(u), KOKKOS_LAMBDA(hc::Out<double> x) {
          while (x() > 0.1) x() /= 3;
        });
  }
}

/// The branch is first taken at step 50, and in an eighth of the grid.
void late_slip(const hc::Grid& /*unused*/) {
  const hc::Field<double> u(hc::Grid(MPI_COMM_WORLD, {.cells = {32, 32, 32}}), "u");
  const hc::Field<double> next = u.like("next");
  for (int step = 0; step < 200; ++step) {
    hc::apply(
        "late", hc::read(u, hc::star(1)), hc::write(next), hc::position(),
        KOKKOS_LAMBDA(hc::In<double> in, hc::Out<double> out, hc::Position p) {
          out() = step >= 50 && p.x < 0.5 && p.y > 0.5 && p.z > 0.5 ? in(1, 1, 0) : in();
        });
  }
}

/// The same in a Program, where every round but the first is in time tiles.
void late_slip_in_tiles(const hc::Grid& /*unused*/) {
  const hc::Field<double> u(hc::Grid(MPI_COMM_WORLD, {.cells = {32, 32, 32}}), "u");
  hc::detail::state_of(u.grid()).thresholds.time_tile = {4};
  hc::Program step(u.grid());
  step.apply(
      "late", hc::read(u, hc::star(1)), hc::write(u.like("next")), hc::position(),
      hc::per_round([](std::int64_t n) { return n >= 50; }),
      KOKKOS_LAMBDA(hc::In<double> in, hc::Out<double> out, hc::Position p, bool is_late) {
        if (!is_late || p.z < 0.2 || p.z > 0.4) out() = in();
      });
  step.run(400);
}

void late_amounts(const hc::Grid& grid) {
  const hc::Field<double> u(grid, "u");
  const hc::Probes source(grid, {{0.5, 0.5, 0.5}});
  for (const double time : {0.0, 1.0}) source.inject(u, {grid.rank() == 0 ? time : 0.0});
}

void lone_modify(const hc::Grid& grid) {
  const hc::Field<double> u(grid, "u");
  const hc::Field<double> copy = u.like("copy");
  for (int step = 0; step < 3; ++step) {
    if (step != 1 || grid.rank() == 1) const auto scope = u.modify();
    hc::apply(
        "copy", hc::read(u, hc::star(1)), hc::write(copy),
        KOKKOS_LAMBDA(hc::In<double> in, hc::Out<double> out) { out() = in(); });
  }
}

/// One field of each kind of word, for an independent reader.
void mixed_checkpoint(const hc::Grid& /*unused*/) {
  const hc::Grid grid(MPI_COMM_WORLD, {.cells = {5, 4, 3},
                                       .lower = {1, 2, 3},
                                       .upper = {6, 6, 6},
                                       .periodic = {false, true, false}});
  const hc::Field<double> x(grid, "x", {.location = hc::Location::x_face});
  const hc::Field<Kokkos::complex<float>> z(grid, "z", {.components = 2});
  const hc::Field<std::int8_t> mask(grid, "mask");
  x.set_boundary(hc::neumann([](hc::Position p) { return p.x + p.z; }), hc::Wall::z_lower);
  z.set_boundary(hc::dirichlet(Kokkos::complex<float>(1, 2)), hc::Wall::x_upper, 1);
  x.fill(KOKKOS_LAMBDA(hc::Position p) { return p.x; });
  z.fill(KOKKOS_LAMBDA(hc::Position p, int c) { return Kokkos::complex<double>(p.y, c * p.z); });
  mask.fill(KOKKOS_LAMBDA(hc::Position p) { return -p.k; });
  hc::write_checkpoint("mixed.h5", {x, z, mask},
                       {.step = 7,
                        .time = 0.5,
                        .user = {{"count", -3},
                                 {"mean", 0.25},
                                 {"note", "naïve"},
                                 {"bins", std::vector<std::int64_t>{1, 2}},
                                 {"means", std::vector{0.5, 1.5}}}});
}

/// Two files whose integers differ by 1, where doubles are 1024 or 2048 apart.
void wide_integers(const hc::Grid& grid) {
  const hc::Field<std::int64_t> low(grid, "low");
  const hc::Field<std::uint64_t> high(grid, "high");
  for (const int apart : {0, 1}) {
    low.fill(std::numeric_limits<std::int64_t>::min() + 1 + apart);
    high.fill(std::numeric_limits<std::uint64_t>::max() - apart);
    hc::write_checkpoint("wide" + std::to_string(apart) + ".h5", {low, high});
  }
}

/// Each value is 1 + x + 10 y + 100 z, times a factor for its field or component.
void snapshots(const hc::Grid& /*unused*/) {
  const hc::Grid grid(MPI_COMM_WORLD, {.cells = {5, 4, 3},
                                       .lower = {1, 2, 0},
                                       .upper = {11, 6, 1},
                                       .periodic = {false, true, false},
                                       .z = {-3, -2, 0, 4}});
  const hc::Field<double> cell(grid, "a<b & \"c\", 'é'");
  const hc::Field<float> face(grid, "face", {.location = hc::Location::x_face});
  const hc::Field<double> vector(grid, "vector", {.location = hc::Location::node, .components = 3});
  const hc::Field<double> five(grid, "five", {.location = hc::Location::y_edge, .components = 5});
  const hc::Field<Kokkos::complex<double>> wave(grid, "wave", {.components = 2});
  const hc::Field<std::int64_t> whole(grid, "whole", {.location = hc::Location::node});
  const hc::Field<std::uint64_t> wide(grid, "wide", {.location = hc::Location::node});
  const hc::Field<double> six(grid, "six", {.components = 6});
  const hc::Field<float> nine(grid, "nine", {.components = 9});
  const auto ramp = KOKKOS_LAMBDA(hc::Position p, int c) {
    return (c + 1) * (1 + p.x + 10 * p.y + 100 * p.z);
  };
  wide.fill(KOKKOS_LAMBDA(hc::Position p) { return (ramp(p, 0) + 1000) * 0x1p53; });
  six.fill(ramp);
  nine.fill(ramp);
  face.fill(ramp);
  vector.fill(ramp);
  five.fill(ramp);
  whole.fill(ramp);
  wave.fill(KOKKOS_LAMBDA(hc::Position p, int c) {
    return Kokkos::complex<double>(ramp(p, c), -ramp(p, c));
  });
  hc::Snapshots all("all");
  hc::Snapshots sparse("sparse", {.stride = {2, 3, 2}, .single_precision = true});
  hc::Snapshots slice("slice", {.slice = {.y = 4.4}});
  hc::Snapshots alone("alone");
  for (const int step : {0, 10}) {
    cell.fill(KOKKOS_LAMBDA(hc::Position p) { return ramp(p, step); });
    const hc::Metadata now{.step = step, .time = 0.125 * step};
    for (hc::Snapshots* series : {&all, &sparse, &slice})
      series->write({cell, face, vector, five, six, nine, wave, whole, wide}, now);
    alone.write(cell, now);
  }
}

/// One rank writes and reads 2.5 GiB.
void huge_checkpoint(const hc::Grid& /*unused*/) {
  const hc::Field<double> u(hc::Grid(MPI_COMM_WORLD, {.cells = {701, 699, 690}}), "u", {.halo = 0});
  const auto label = KOKKOS_LAMBDA(hc::Position p) {
    return static_cast<double>(p.i + 701 * (p.j + 699 * p.k));
  };
  u.fill(label);
  hc::write_checkpoint("huge.h5", u);
  u.fill(-1);
  hc::read_checkpoint("huge.h5", u);
  std::int64_t wrong = 0;
  hc::reduce(
      "compare", hc::read(u), hc::position(), hc::sum_into(wrong),
      KOKKOS_LAMBDA(hc::In<double> value, hc::Position p, hc::Out<std::int64_t> differs) {
        differs() = value() == label(p) ? 0 : 1;
      });
  std::printf("%ld wrong\n", static_cast<long>(wrong));
}

/// More than 2^31 values through scatter and gather. It needs 5 GiB.
void huge_transfer(const hc::Grid& /*unused*/) {
  const hc::Field<std::uint8_t> u(hc::Grid(MPI_COMM_WORLD, {.cells = {1301, 1301, 1301}}), "u",
                                  {.halo = 0});
  const auto expected = [](std::size_t n) { return static_cast<std::uint8_t>(n % 251); };
  std::vector<std::uint8_t> values(u.grid().rank() == 0 ? u.domain().count() : 0);
  for (std::size_t n = 0; n < values.size(); ++n) values[n] = expected(n);
  hc::scatter(u, values);
  std::int64_t wrong = 0;
  hc::reduce(
      "compare", hc::read(u), hc::position(), hc::sum_into(wrong),
      KOKKOS_LAMBDA(hc::In<std::uint8_t> value, hc::Position p, hc::Out<std::int64_t> differs) {
        differs() = value() == (p.i + 1301 * (p.j + 1301 * p.k)) % 251 ? 0 : 1;
      });
  values = std::vector<std::uint8_t>();
  values = hc::gather(u);
  for (std::size_t n = 0; n < values.size(); ++n) wrong += values[n] == expected(n) ? 0 : 1;
  if (u.grid().rank() == 0)
    std::printf("%zu values, %ld wrong\n", values.size(), static_cast<long>(wrong));
}

/// The program has started MPI without threads, and uses HDF5 while a checkpoint is under way.
int beside_hdf5(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  {
    const hc::Runtime runtime(argc, argv);
    const hc::Field<double> u(hc::Grid(MPI_COMM_WORLD, {.cells = {64, 64, 64}}), "u");
    u.fill(1);
    hc::write_checkpoint("usual.h5", u);
    hc::BackgroundWriter writer;
    const bool in_background = writer.write_checkpoint("later.h5", u);
    namespace h5 = hc::detail::h5;
    double sum = 0;
    do {
      const std::vector<double> values =
          h5::read_all<double>(h5::open_file("usual.h5", H5F_ACC_RDONLY), "fields/u");
      sum = std::accumulate(values.begin(), values.end(), 0.0);
    } while (!writer.poll());
    std::printf("%d %g\n", int{in_background}, sum);
  }
  MPI_Finalize();
  return 0;
}

void lone_exception_while_writing(const hc::Grid& grid) {
  hc::BackgroundWriter writer;
  writer.write_checkpoint("state.h5", hc::Field<double>(grid, "u"));
  if (grid.rank() == 1) throw std::runtime_error("trouble on one rank");
}

/// The program owns MPI and Kokkos, and its handles outlive both.
int embedded(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  {
    const hc::Runtime runtime(argc, argv);
  }
  const hc::Field<double> u(small_grid(), "u");
  u.fill(1);
  const hc::Probes probes(u.grid(), {{0.5, 0.5, 0.5}});
  std::printf("%g\n", probes.sample(u).at(0));
  Kokkos::finalize();
  MPI_Finalize();
  return 0;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string name = argc > 1 ? argv[1] : "";
  if (name == "embedded") return embedded(argc, argv);
  if (name == "beside_hdf5") return beside_hdf5(argc, argv);
  if (name == "no_runtime") small_grid();
  const std::map<std::string, void (*)(const hc::Grid&)> scenarios{
      {"lone_exception", lone_exception},
      {"lone_exception_while_writing", lone_exception_while_writing},
      {"shared_exception", shared_exception},
      {"different_points", different_points},
      {"wrong_count", wrong_count},
      {"mixed_checkpoint", mixed_checkpoint},
      {"wide_integers", wide_integers},
      {"huge_transfer", huge_transfer},
      {"snapshots", snapshots},
      {"huge_checkpoint", huge_checkpoint},
      {"two_kernels", two_kernels},
      {"late_slip", late_slip},
      {"late_slip_in_tiles", late_slip_in_tiles},
      {"late_amounts", late_amounts},
      {"lone_modify", lone_modify}};
  const hc::Runtime runtime(argc, argv);
  scenarios.at(name)(small_grid());
} catch (const std::exception& error) {
  std::fprintf(stderr, "caught: %s\n", error.what());
  return 3;
}
