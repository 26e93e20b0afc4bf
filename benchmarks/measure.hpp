#pragma once

// What the benchmarks share. On a noisy machine only ratios from one run mean anything, so the
// contenders take turns and are compared round by round.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <string>
#include <vector>

#include <halocart/halocart.hpp>

namespace benchmark {

namespace hc = halocart;

/// The seconds until the slowest rank is done.
inline double seconds_of(const std::function<void()>& work) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  work();
  Kokkos::fence();
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Wtime() - start;
}

inline std::function<void()> repeated(const std::function<void()>& step, int times) {
  return [=] {
    for (int n = 0; n < times; ++n) step();
  };
}

struct Contender {
  std::string name;
  std::function<void()> work;
  std::vector<double> seconds{};
};

/// One round to warm up, then `rounds` that count.
inline void alternate(std::vector<Contender>& contenders, int rounds) {
  for (const Contender& contender : contenders) contender.work();
  for (int round = 0; round < rounds; ++round) {
    for (Contender& contender : contenders) contender.seconds.push_back(seconds_of(contender.work));
  }
}

inline double quantile(std::vector<double> values, double fraction) {
  std::ranges::sort(values);
  return values[std::lround(fraction * static_cast<double>(values.size() - 1))];
}

inline double median(const std::vector<double>& values) { return quantile(values, 0.5); }

/// The time of `a` over that of `b`, for each round.
inline std::vector<double> ratios(const Contender& a, const Contender& b) {
  std::vector<double> all(a.seconds.size());
  std::ranges::transform(a.seconds, b.seconds, all.begin(), std::divides());
  return all;
}

/// A figure of /proc/self/status in bytes, summed over the ranks: "VmRSS:" is the memory in use,
/// and "VmHWM:" its peak.
inline double memory_bytes(const std::string& key) {
  std::ifstream status("/proc/self/status");
  double kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == key) status >> kibibytes;
  }
  MPI_Allreduce(MPI_IN_PLACE, &kibibytes, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return 1024 * kibibytes;
}

inline hc::Index argument(int argc, char** argv, int place, hc::Index fallback) {
  return place < argc ? std::strtol(argv[place], nullptr, 10) : fallback;
}

/// The `main` of a benchmark that takes the cells along each axis, and the rounds.
inline int main_with_size(int argc, char** argv, hc::Index usual_cells,
                          void (*run)(hc::Index cells, int rounds)) {
  const hc::Runtime runtime(argc, argv);
  const hc::Index cells = argument(argc, argv, 1, usual_cells);
  const auto rounds = static_cast<int>(argument(argc, argv, 2, 7));
  if (cells < 16 || rounds < 1) {
    std::fprintf(stderr, "Usage: %s [CELLS_PER_AXIS [ROUNDS]], with 16 cells or more\n", argv[0]);
    return 2;
  }
  run(cells, rounds);
  return 0;
}

inline hc::Field<double> smooth_field(const hc::Grid& grid) {
  hc::Field<double> u(grid, "u");
  u.set_boundary(hc::dirichlet(0.0));
  u.fill(KOKKOS_LAMBDA(hc::Position p) { return 1 + p.x * p.x + p.y * p.z; });
  return u;
}

template <class T>
struct Diffuse {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(hc::In<T> t, hc::Out<T> out) const {
    out() = t() + T(0.1) * (t(-1, 0, 0) + t(1, 0, 0) + t(0, -1, 0) + t(0, 1, 0) + t(0, 0, -1) +
                            t(0, 0, 1) - 6 * t());
  }
};

/// A whole step, with its halo exchange and walls.
template <class T>
void heat_step(const hc::Field<T>& u, const hc::Field<T>& next) {
  hc::apply("diffuse", hc::read(u, hc::star(1)), hc::write(next), Diffuse<T>{});
  hc::swap_values(u, next);
}

template <class T>
void heat_steps(const hc::Field<T>& u, const hc::Field<T>& next, int steps) {
  hc::advance("diffuse", steps, u, next, hc::star(1), Diffuse<T>{});
}

/// Reads and writes each value once: the limit of any single sweep.
template <class T>
void streaming_copy(const hc::Field<T>& from, const hc::Field<T>& to) {
  constexpr hc::Index line = 64 / sizeof(T);
  const hc::Index plane = from.strides()[2] / line * line;
  const T* source = from.data();
  const auto scope = to.modify();
  T* target = scope.data();
  if constexpr (hc::detail::gpu_build) {
    using Flat = Kokkos::View<T*, hc::MemorySpace>;
    const auto count = static_cast<std::size_t>(plane * from.block().extent(2));
    Kokkos::deep_copy(Flat(target, count), Kokkos::View<const T*, hc::MemorySpace>(source, count));
  } else {
    const Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace> planes(0, from.block().extent(2));
    Kokkos::parallel_for("copy", planes, [=](hc::Index k) {
      for (hc::Index n = k * plane; n < (k + 1) * plane; n += line) {
        __builtin_prefetch(source + n + 64 * line, 0, 2);
        hc::detail::stream<line * sizeof(T)>(target + n, source + n);
      }
      hc::detail::end_streaming();
    });
  }
}

}  // namespace benchmark
