// Plain Kokkos::MDRangePolicy, on threads.

#include <Kokkos_Core.hpp>

#include "problem.hpp"

namespace {

template <class T>
void serve(const peers::Problem& problem) {
  using View = Kokkos::View<T***, Kokkos::LayoutRight, Kokkos::HostSpace>;
  using Policy = Kokkos::MDRangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::Rank<3>>;
  const int r = problem.radius();
  const int n = problem.n;
  const int size = n + 2 * r;
  View u("u", size, size, size);
  View other("other", size, size, size);
  const View speed("speed", problem.wave ? size : 0, size, size);
  Kokkos::parallel_for(Policy({0, 0, 0}, {size, size, size}), [=](int k, int j, int i) {
    other(k, j, i) = u(k, j, i) = static_cast<T>(problem.initial(i - r, j - r, k - r));
    if (problem.wave) speed(k, j, i) = static_cast<T>(peers::Problem::speed(i - r, j - r, k - r));
  });

  const std::array<std::array<int, 3>, 4> tiles{
      {{0, 0, 0}, {8, 8, n}, {n / 2, 16, n}, {32, 32, n}}};
  const auto run = [&](int setting) {
    const auto [z, y, x] = tiles.at(setting);
    const Policy inner({r, r, r}, {n + r, n + r, n + r}, {z, y, x});
    for (int step = 0; step < problem.steps; ++step) {
      if (problem.wave) {
        Kokkos::parallel_for(inner, [=](std::int64_t k, std::int64_t j, std::int64_t i) {
          const auto at = [&](int di, int dj, int dk) { return u(k + dk, j + dj, i + di); };
          other(k, j, i) = peers::wave_update<T>(at, other(k, j, i), speed(k, j, i));
        });
      } else {
        Kokkos::parallel_for(inner, [=](std::int64_t k, std::int64_t j, std::int64_t i) {
          other(k, j, i) = peers::heat_update<T>(
              [&](int di, int dj, int dk) { return u(k + dk, j + dj, i + di); });
        });
      }
      std::swap(u, other);
    }
  };
  const auto fingerprint = [&] {
    peers::Fingerprint sums;
    for (int k = 0; k < n; ++k) {
      for (int j = 0; j < n; ++j) {
        for (int i = 0; i < n; ++i) sums.add(i, j, k, u(k + r, j + r, i + r));
      }
    }
    return sums;
  };
  peers::serve({{"default tiles", "8 x 8 rows", "16 rows", "32 x 32 rows"}, run, fingerprint});
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const peers::Problem problem(argc, argv);
  problem.single ? serve<float>(problem) : serve<double>(problem);
}
