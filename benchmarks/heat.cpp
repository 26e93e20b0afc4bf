// 7-point heat in double: halocart's whole step against loops that do no exchange and fill no
// walls.
//
//   benchmark-heat [CELLS_PER_AXIS [ROUNDS]]

#include <utility>

#include "measure.hpp"

namespace benchmark {
namespace {

using hc::Index;
using Array = Kokkos::View<double***, Kokkos::LayoutLeft>;
/// The layout that Kokkos chooses by itself, to go with MDRangePolicy's default order and tiles.
using DefaultArray = Kokkos::View<double***>;

constexpr int steps_per_round = 4;

/// What one would write by hand: threads over planes, and a vector loop along each row.
void plain_step(const Array& from, const Array& to) {
  const auto nx = static_cast<Index>(from.extent(0));
  const auto ny = static_cast<Index>(from.extent(1));
  const Index plane = nx * ny;
  const double* t = from.data();
  double* out = to.data();
  Kokkos::parallel_for(
      "plain", Kokkos::RangePolicy<>(1, from.extent(2) - 1), KOKKOS_LAMBDA(Index k) {
        for (Index j = 1; j < ny - 1; ++j) {
          const Index row = j * nx + k * plane;
          HALOCART_VECTOR_ROW
          for (Index n = row + 1; n < row + nx - 1; ++n) {
            out[n] = t[n] + 0.1 * (t[n - 1] + t[n + 1] + t[n - nx] + t[n + nx] + t[n - plane] +
                                   t[n + plane] - 6 * t[n]);
          }
        }
      });
}

void mdrange_step(const DefaultArray& t, const DefaultArray& out) {
  const Kokkos::MDRangePolicy<Kokkos::Rank<3>> inner(
      {1, 1, 1}, {t.extent_int(0) - 1, t.extent_int(1) - 1, t.extent_int(2) - 1});
  Kokkos::parallel_for(
      "mdrange", inner, KOKKOS_LAMBDA(int i, int j, int k) {
        out(i, j, k) =
            t(i, j, k) + 0.1 * (t(i - 1, j, k) + t(i + 1, j, k) + t(i, j - 1, k) + t(i, j + 1, k) +
                                t(i, j, k - 1) + t(i, j, k + 1) - 6 * t(i, j, k));
      });
}

template <class View>
View copy_of(const hc::Field<double>& field) {
  const auto values = field.view();
  const View copy("copy", values.extent(0), values.extent(1), values.extent(2));
  Kokkos::deep_copy(copy, Kokkos::subview(values, Kokkos::ALL, Kokkos::ALL, Kokkos::ALL, 0));
  return copy;
}

/// Whether two arrays have the same values inside their ghosts, on all ranks.
template <class A, class B>
bool same_values(const A& a, const B& b) {
  const Kokkos::MDRangePolicy<Kokkos::Rank<3>> inner(
      {1, 1, 1}, {a.extent_int(0) - 1, a.extent_int(1) - 1, a.extent_int(2) - 1});
  Index differing = 0;
  Kokkos::parallel_reduce(
      "compare", inner,
      KOKKOS_LAMBDA(int i, int j, int k, Index& count) {
        count += a(i, j, k) != b(i, j, k) ? 1 : 0;
      },
      differing);
  MPI_Allreduce(MPI_IN_PLACE, &differing, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  return differing == 0;
}

template <class Step, class View>
std::function<void()> stepping(Step step, const View& a, const View& b) {
  return [=] {
    for (int n = 0; n < steps_per_round; n += 2) {
      step(a, b);
      step(b, a);
    }
  };
}

int run(Index n, int rounds) {
  if (n < 32 || rounds < 1) {
    std::fputs("Usage: benchmark-heat [CELLS_PER_AXIS [ROUNDS]], with 32 cells or more\n", stderr);
    return 2;
  }
  const hc::Grid grid(MPI_COMM_WORLD, {.cells = {n, n, n}});
  const auto cells = static_cast<double>(n * n * n);
  const double memory_before = memory_bytes("VmRSS:");
  const hc::Field<double> u = smooth_field(grid);
  const hc::Field<double> next = u.like("next");
  heat_step(u, next);
  const double peak = memory_bytes("VmHWM:");

  hc::exchange_halos(u);
  const std::array plain{copy_of<Array>(u), copy_of<Array>(u)};
  const std::array mdrange{copy_of<DefaultArray>(u), copy_of<DefaultArray>(u)};
  heat_step(u, next);
  plain_step(plain[0], plain[1]);
  mdrange_step(mdrange[0], mdrange[1]);
  const auto result = Kokkos::subview(u.view(), Kokkos::ALL, Kokkos::ALL, Kokkos::ALL, 0);
  if (!same_values(result, plain[1]) || !same_values(result, mdrange[1])) {
    if (grid.rank() == 0) std::fputs("The loops do not compute what halocart does.\n", stderr);
    return 1;
  }

  std::vector<Contender> contenders{
      {"halocart, whole step",
       [&] {
         for (int step = 0; step < steps_per_round; ++step) heat_step(u, next);
       }},
      {"plain vector loop", stepping(plain_step, plain[0], plain[1])},
      {"MDRangePolicy", stepping(mdrange_step, mdrange[0], mdrange[1])},
      {"streaming copy", stepping(streaming_copy<double>, u, next)}};
  alternate(contenders, rounds);
  if (grid.rank() != 0) return 0;

  // NOLINTNEXTLINE(readability-static-accessed-through-instance): static before Kokkos 4 only
  const int threads = hc::ExecutionSpace().concurrency();

  std::printf("%ld^3 cells, %d ranks, %s with %d threads a rank, medians of %d rounds\n\n",
              static_cast<long>(n), grid.size(), hc::ExecutionSpace::name(), threads, rounds);
  std::printf("%-22s %12s   %s\n", "", "M updates/s", "halocart's speed over it (quartiles)");
  for (const Contender& contender : contenders) {
    const std::vector<double> speedup = ratios(contender, contenders[0]);
    std::printf("%-22s %12.0f   %.2f (%.2f to %.2f)\n", contender.name.c_str(),
                steps_per_round * cells / median(contender.seconds) / 1e6, median(speedup),
                quantile(speedup, 0.25), quantile(speedup, 0.75));
  }
  const double values = 2 * sizeof(double) * cells;
  std::printf("\nPeak memory over the two fields' values: %.3f, or %.3f with the program and MPI\n",
              (peak - memory_before) / values, peak / values);
  return 0;
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) {
  const halocart::Runtime runtime(argc, argv);
  return benchmark::run(benchmark::argument(argc, argv, 1, 384),
                        static_cast<int>(benchmark::argument(argc, argv, 2, 15)));
}
