// halocart, through its public interface. The wave kernel is that of halocart-wave.

#include "../../apps/wave/scheme.hpp"
#include "../kernels/lattice.hpp"
#include "../measure.hpp"
#include "ranks.hpp"

namespace {

namespace hc = halocart;

template <class T>
peers::Fingerprint fingerprint_of(const hc::Field<T>& u) {
  std::vector<T> values(u.block().count());
  u.copy_to(values.data());
  peers::Fingerprint fingerprint;
  const T* value = values.data();
  hc::detail::loop_over(u.block(), [&](hc::Index i, hc::Index j, hc::Index k) {
    fingerprint.add(i, j, k, *value++);
  });
  return fingerprint;
}

/// It is periodic, so every ghost is exchanged.
template <class T>
void serve_lattice(const peers::Problem& problem) {
  const hc::Grid grid(MPI_COMM_WORLD,
                      {.cells = {problem.n, problem.n, problem.n}, .periodic = {true, true, true}});
  const hc::Field<T> now(grid, "now", {.components = lattice::count});
  const hc::Field<T> next = now.like("next");
  now.fill_from_host([&](const hc::Position& p, int q) {
    return lattice::velocity(q).weight * problem.initial(p.i, p.j, p.k);
  });
  const auto fingerprint = [&] {
    const hc::Field<double> density(grid, "density");
    hc::apply("density", hc::read(now), hc::write(density), [](hc::In<T> f, hc::Out<double> sum) {
      sum() = 0;
      for (int q = 0; q < lattice::count; ++q) sum() += f[q]();
    });
    return fingerprint_of(density);
  };
  const hc::Field<T> from(grid, "from");
  const hc::Field<T> to = from.like("to");
  const auto run = [&](int setting) {
    for (int n = 0; n < problem.steps * (setting == 0 ? 1 : lattice::count); ++n)
      setting == 0 ? lattice::step<T>(now, next, T(peers::omega))
                   : benchmark::streaming_copy(from, to);
  };
  peers::serve<peers::Ranks>({{"apply", "streaming copy"}, run, fingerprint});
}

template <class T>
void serve(const peers::Problem& problem) {
  if (problem.lattice) return serve_lattice<T>(problem);
  const hc::Grid grid(MPI_COMM_WORLD, {.cells = {problem.n, problem.n, problem.n}});
  const hc::Field<T> u(grid, "u", {.halo = problem.radius()});
  const hc::Field<T> other = u.like("other");
  for (const hc::Field<T>& field : {u, other})
    field.fill_from_host([&](const hc::Position& p) { return problem.initial(p.i, p.j, p.k); });
  const auto fingerprint = [&] { return fingerprint_of(u); };

  if (problem.wave) {
    const hc::Field<T> squared_speed(grid, "squared speed");
    squared_speed.fill_from_host(
        [](const hc::Position& p) { return std::pow(peers::Problem::speed(p.i, p.j, p.k), 2); });
    const wave::Laplacian<T, true> laplacian({1, 1, 1}, peers::dt);
    hc::Program step(u.grid());
    wave::leapfrog(step, u, other, squared_speed, laplacian);
    step.swap_values(u, other);
    // One round at a time, so that no two share a pass.
    const auto run = [&](int) {
      for (int n = 0; n < problem.steps; ++n) step.run(1);
    };
    return peers::serve<peers::Ranks>({{"apply"}, run, fingerprint});
  }
  const auto run = [&](int setting) {
    if (setting == 0) return benchmark::heat_steps(u, other, problem.steps);
    for (int step = 0; step < problem.steps; ++step)
      setting == 1 ? benchmark::heat_step(u, other) : benchmark::streaming_copy(u, other);
  };
  peers::serve<peers::Ranks>({{"advance", "apply", "streaming copy"}, run, fingerprint});
}

}  // namespace

int main(int argc, char** argv) {
  const hc::Runtime runtime(argc, argv);
  const peers::Problem problem(argc, argv);
  problem.single ? serve<float>(problem) : serve<double>(problem);
}
