// halocart, through its public interface. The wave kernel is that of halocart-wave.

#include "../../apps/wave/scheme.hpp"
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

template <class T>
void serve(const peers::Problem& problem) {
  const hc::Grid grid(MPI_COMM_WORLD, {.cells = {problem.n, problem.n, problem.n}});
  const hc::Field<T> u(grid, "u", {.halo = problem.radius()});
  const hc::Field<T> other = u.like("other");
  for (const hc::Field<T>& field : {u, other})
    field.fill_from_host([&](const hc::Position& p) { return problem.initial(p.i, p.j, p.k); });
  const auto fingerprint = [&] { return fingerprint_of(u); };

  if (problem.wave) {
    const hc::Field<T> speed(grid, "speed");
    speed.fill_from_host(
        [](const hc::Position& p) { return peers::Problem::speed(p.i, p.j, p.k); });
    const wave::Laplacian<T, true> laplacian({1, 1, 1}, peers::dt);
    hc::Program step(u.grid());
    wave::leapfrog(step, u, other, speed, laplacian);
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
