// The short pieces of code in docs/, as a program that runs.

#include <cstdio>

#include <halocart/halocart.hpp>
namespace hc = halocart;

namespace {

void fields(MPI_Comm comm) {
  hc::Grid grid(comm,
                {.cells = {200, 100, 1}, .upper = {2, 1, 1}, .periodic = {false, false, true}});
  hc::Grid stretched(comm, {.cells = {64, 64, 64}, .z = [](double s) { return s * s; }});

  hc::Field<double> u(grid, "u",
                      {.halo = {2, 2, 0}, .location = hc::Location::x_face, .components = 3});

  u.set_boundary(hc::dirichlet(0.0));  // all walls and components
  u.set_boundary(hc::neumann([](hc::Position p) { return p.x; }), hc::Wall::y_upper);
  const auto extrapolate = KOKKOS_LAMBDA(hc::Inner<double> inner, int depth, hc::Position) {
    return inner(0) + depth * (inner(0) - inner(1));
  };
  u.set_boundary(hc::custom(extrapolate), hc::Wall::x_upper, 2);  // one wall, component 2
  hc::exchange_halos(u);

  hc::Field<double> q(grid, "q", {.component_names = {"density", "energy"}});
  q.fill(1.0, q.component("density"));
}

void gradient(const hc::Field<double>& p) {
  const hc::Field<double> g(p.grid(), "g", {.location = hc::Location::x_face});
  hc::apply(
      "gradient", hc::read(p, hc::offsets({-1, 0, 0}, {0, 0, 0})), hc::write(g), hc::position(),
      KOKKOS_LAMBDA(hc::In<double> in, hc::Out<double> out, hc::Position at) {
        out() = (in() - in(-1, 0, 0)) / at.dx;
      });
}

void sponge(const hc::Field<double>& u) {
  std::vector<double> damping;
  for (const double z : u.coordinates(hc::Axis::z)) damping.push_back(z < 0.9 ? 1 : 1.9 - z);
  hc::apply(
      "sponge", hc::update(u), hc::table(damping, hc::Axis::z),
      KOKKOS_LAMBDA(hc::Out<double> value, double factor) { value() *= factor; });
}

void drift(const hc::Grid& grid) {
  const hc::Field<double> f(grid, "f", {.component_names = {"rightward", "leftward"}});
  const hc::Field<double> next = f.like("next");
  const std::array shapes{hc::toward(-1, 0, 0), hc::toward(1, 0, 0)};
  hc::apply(
      "drift", hc::read(f, shapes), hc::write(next),
      KOKKOS_LAMBDA(hc::In<double> in, hc::Out<double> out) {
        out[0]() = in[0](-1, 0, 0);
        out[1]() = in[1](1, 0, 0);
      });
}

void advect(const hc::Field<double>& u, double dx, double dt) {
  const hc::Field<double> next = u.like("next");
  const hc::Field<double> memory = u.like("memory");
  const hc::Difference<-2, 2> slope(1, dx);
  for (const hc::runge_kutta::Stage stage : hc::runge_kutta::ssp3) {
    hc::apply(
        "advect", hc::read(u, hc::along(0, -2, 2)), hc::update(memory), hc::write(next),
        KOKKOS_LAMBDA(hc::In<double> in, hc::Out<double> m, hc::Out<double> out) {
          out() = stage(in(), m(), -dt * slope(in, 0));
        });
    hc::swap_values(u, next);
  }
}

void shake(const hc::Field<double>& u, std::int64_t step) {
  hc::apply(
      "noise", hc::update(u), hc::position(),
      KOKKOS_LAMBDA(hc::Out<double> value, hc::Position at) {
        value() += 0.01 * (hc::random(42, at, step) - 0.5);
      });
}

double stencils(const hc::Field<double>& u) {
  const hc::Field<double> next = u.like("next");
  const hc::Field<double> conductivity = u.like("conductivity");
  conductivity.fill(0.1);
  hc::advance(
      "diffuse", 100, u, next, hc::star(1), hc::read(conductivity),
      KOKKOS_LAMBDA(hc::In<double> t, hc::Out<double> out, hc::In<double> k) {
        out() = t() + k() * (t(-1, 0, 0) + t(1, 0, 0) - 2 * t());
      });

  double peak = 0;
  std::vector<double> planes;
  hc::reduce(
      "statistics", hc::read(u), hc::max_into(peak), hc::sum_into(planes, hc::Axis::z),
      KOKKOS_LAMBDA(hc::In<double> t, hc::Out<double> candidate, hc::Out<double> term) {
        candidate() = t();
        term() = t() * t();
      });
  return peak;
}

/// The largest pressure, in the last round that reports it.
double waves(const hc::Grid& grid) {
  const hc::Field<double> p(grid, "p");
  const hc::Field<double> old = p.like("old");
  const hc::Probes sources(grid, {{0.5, 0.5, 0.5}});
  const hc::Probes receivers(grid, {{0.2, 0.5, 0.5}});
  const auto pulse = [](std::int64_t n) { return n < 10 ? 1.0 : 0.0; };
  std::vector<double> trace;

  hc::Program step(grid);
  step.apply(
      "wave", hc::read(p, hc::star(1)), hc::update(old),
      KOKKOS_LAMBDA(hc::In<double> now, hc::Out<double> other) {
        other() = 2 * now() - other() + 0.25 * (now(-1, 0, 0) + now(1, 0, 0) - 2 * now());
      });
  step.swap_values(p, old);
  step.inject(sources, p,
              [&](std::int64_t n, std::span<double> amounts) { amounts[0] = pulse(n); });
  step.sample(receivers, p,
              [&](std::int64_t, std::span<const double> values) { trace.push_back(values[0]); });
  step.run(1000);

  const auto fading = [](std::int64_t n) { return n < 1500 ? 1.0 : 0.0; };
  step.apply(
      "fade", hc::update(p), hc::update(old), hc::per_round(fading),
      KOKKOS_LAMBDA(hc::Out<double> now, hc::Out<double> before, double factor) {
        now() *= factor;
        before() *= factor;
      });

  double peak = 0;
  std::vector<double> peaks;
  step.reduce(
      "peak", hc::read(p), hc::max_into(peak),
      KOKKOS_LAMBDA(hc::In<double> now, hc::Out<double> candidate) { candidate() = now(); },
      [&](std::int64_t) { peaks.push_back(peak); }, hc::every(100));
  step.run(1000);
  return peaks.back();
}

double probe(const hc::Grid& grid, const hc::Field<double>& u) {
  hc::Probes probes(grid, {{0.5, 0.5, 0.5}, {0.1, 0.2, 0.3}},
                    {.interpolation = hc::Interpolation::cubic});
  std::vector<double> values = probes.sample(u);
  hc::ProbeLog log("probes.csv", probes, u, {.names = {"centre", "corner"}, .overwrite = true});
  log.write(/*step=*/0, /*time=*/0.0);
  probes.inject(u, {1.0, -1.0});  // a source at the first point, and a sink at the second
  return values[0];
}

double files(const hc::Field<double>& u, const hc::Field<double>& v) {
  hc::write_checkpoint("state.h5", {u, v}, {.step = 500, .time = 0.1, .user = {{"mean", 3.5}}});
  hc::Metadata saved = hc::read_checkpoint("state.h5", {u, v});  // on any number of ranks
  hc::FileInfo info = hc::read_metadata("state.h5");             // with the grid and the fields

  hc::Snapshots movie("out", {.slice = {.z = 0.5}, .stride = {2, 2, 1}, .single_precision = true});
  movie.write({u, v}, {.step = saved.step, .time = saved.time});
  return std::get<double>(info.user["mean"]);
}

void spin_up(const hc::Field<double>& u) {
  const auto take_step = [&] { shake(u, 0); };
  hc::BackgroundWriter writer;
  for (std::int64_t step = 1; step <= 1000; ++step) {
    take_step();
    if (step % 500 == 0) writer.write_checkpoint("coarse.h5", u, {.step = step});
    if (step % 10 == 0) writer.poll();
  }
  writer.wait();
}

void conduct(const hc::Grid& grid) {
  const hc::Field<double> u(grid, "u");
  const hc::Field<double> f(grid, "f");
  const hc::PoissonSolver solver(grid);
  hc::Field<double> conductivity(grid, "conductivity");
  conductivity.fill(KOKKOS_LAMBDA(hc::Position p) { return p.z < 0.5 ? 400.0 : 0.2; });
  u.set_boundary(hc::robin(10, 0.2, 10 * 293.0), hc::Wall::z_upper);
  solver.solve(u, f, {.beta = conductivity});
}

void refine(MPI_Comm comm) {
  hc::Field<double> coarse = hc::read_field<double>(comm, "coarse.h5", "u");
  hc::Field<double> fine(hc::Grid(comm, {.cells = {24, 24, 24}}), "u");
  hc::resample(coarse, fine);
}

}  // namespace

int main(int argc, char** argv) {
  const hc::Runtime runtime(argc, argv);
  fields(MPI_COMM_WORLD);
  const hc::Grid grid(MPI_COMM_WORLD, {.cells = {8, 8, 8}});
  const hc::Field<double> u(grid, "u", {.halo = 2});
  u.fill(2.0);
  gradient(u);
  drift(grid);
  const hc::Field<double> other = u.like("u");
  shake(other, 0);
  sponge(other);
  advect(other, 0.125, 0.01);
  spin_up(other);
  conduct(grid);
  refine(MPI_COMM_WORLD);
  const std::array results{stencils(u) + waves(grid), probe(grid, u), files(u, u.like("v"))};
  if (grid.rank() == 0) std::printf("%g %g %g\n", results[0], results[1], results[2]);
}
