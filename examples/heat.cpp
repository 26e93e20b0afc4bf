#include <cstdio>

#include <halocart/halocart.hpp>
namespace hc = halocart;

int main(int argc, char** argv) {
  hc::Runtime runtime(argc, argv);
  hc::Grid grid(MPI_COMM_WORLD,
                {.cells = {128, 128, 128}, .upper = {1, 1, 1}, .periodic = {true, true, false}});

  hc::Field<double> u(grid, "temperature", {.halo = 1});
  u.set_boundary(hc::dirichlet(0.0));
  u.fill(KOKKOS_LAMBDA(hc::Position p) { return p.z * (1 - p.z); });
  hc::Field<double> next = u.like("next");

  hc::Probes probes(grid, {{0.5, 0.5, 0.5}, {0.1, 0.2, 0.3}});

  for (int step = 0; step < 1000; ++step) {
    hc::apply(
        "diffuse", hc::read(u, hc::star(1)), hc::write(next),
        KOKKOS_LAMBDA(hc::In<double> t, hc::Out<double> out) {
          out() = t() + 0.1 * (t(-1, 0, 0) + t(1, 0, 0) + t(0, -1, 0) + t(0, 1, 0) + t(0, 0, -1) +
                               t(0, 0, 1) - 6 * t());
        });
    hc::swap_values(u, next);
  }
  std::vector<double> values = probes.sample(u);  // in input order, on every rank
  hc::write_checkpoint("heat.h5", {u}, {.step = 1000, .time = 1.0});
  if (grid.rank() == 0) std::printf("%.17g %.17g\n", values[0], values[1]);
}
