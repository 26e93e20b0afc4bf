// What probes cost: beside a heat step, against one all-reduce for each point, and as they
// multiply.
//
//   benchmark-probes [CELLS_PER_AXIS [ROUNDS]]

#include <random>

#include <malloc.h>

#include "measure.hpp"

namespace benchmark {
namespace {

using hc::Index;

std::vector<hc::Point> random_points(Index count) {
  std::mt19937_64 generator(count);
  std::uniform_real_distribution<double> coordinate(0, 1);
  std::vector<hc::Point> points(count);
  for (hc::Point& point : points)
    point = {coordinate(generator), coordinate(generator), coordinate(generator)};
  return points;
}

/// What is allocated now, summed over the ranks.
double heap_bytes() {
  const auto heap = mallinfo2();
  auto bytes = static_cast<double>(heap.uordblks + heap.hblkhd);
  MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return bytes;
}

void beside_a_step(const hc::Field<double>& u, int rounds) {
  constexpr int steps = 5;
  const hc::Field<double> next = u.like("next");
  const hc::Probes probes(u.grid(), random_points(1000));
  std::vector<double> values;
  const auto stepping = [&](bool sampled) {
    return [&, sampled] {
      for (int step = 0; step < steps; ++step) {
        if (sampled) probes.sample(u, values);
        heat_step(u, next);
      }
    };
  };
  std::vector<Contender> contenders{{"with", stepping(true)}, {"without", stepping(false)}};
  alternate(contenders, 10 * rounds);
  const std::vector<double> cost = ratios(contenders[0], contenders[1]);
  if (u.grid().rank() != 0) return;
  std::printf(
      "1,000 probes at every step add %.1f%% (quartiles %.1f%% to %.1f%%) to a step of %.2f ms\n",
      100 * (median(cost) - 1), 100 * (quantile(cost, 0.25) - 1), 100 * (quantile(cost, 0.75) - 1),
      1e3 * median(contenders[1].seconds) / steps);
}

void against_all_reduces(const hc::Field<double>& u, int rounds) {
  constexpr Index count = 10'000;
  const hc::Probes probes(u.grid(), random_points(count));
  std::vector<double> values;
  // The rival is spared the interpolation: it only communicates.
  const auto one_each = [&] {
    for (double& value : values)
      MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  };
  std::vector<Contender> contenders{{"batch", [&] { probes.sample(u, values); }},
                                    {"one each", one_each}};
  alternate(contenders, 3 * rounds);
  if (u.grid().rank() != 0) return;
  std::printf(
      "A batch of 10,000 takes %.1f ns a point, and an all-reduce for each %.0f ns: %.1f times as "
      "long\n",
      1e9 * median(contenders[0].seconds) / count, 1e9 * median(contenders[1].seconds) / count,
      median(ratios(contenders[1], contenders[0])));
}

void as_they_multiply(const hc::Field<double>& u, int rounds) {
  const std::array<Index, 3> counts{100'000, 300'000, 1'000'000};
  std::vector<Contender> contenders;
  std::vector<double> bytes;
  for (const Index count : counts) {
    const std::vector<hc::Point> points = random_points(count);
    const double before = heap_bytes();
    const hc::Probes probes(u.grid(), points);
    probes.sample(u).clear();
    bytes.push_back(heap_bytes() - before);
    contenders.push_back(
        {"plan", [&u, points] { hc::Probes(u.grid(), points).sample(u).clear(); }});
    contenders.push_back({"sample", [&u, probes, values = std::vector<double>()]() mutable {
                            probes.sample(u, values);
                          }});
  }
  alternate(contenders, rounds);
  if (u.grid().rank() != 0) return;
  std::printf("\n%10s %26s %16s %22s\n", "points", "plan and sample, ns each", "sample, ns each",
              "bytes each, all ranks");
  for (std::size_t n = 0; n < counts.size(); ++n) {
    const auto count = static_cast<double>(counts[n]);
    std::printf("%10.0f %26.0f %16.1f %22.0f\n", count,
                1e9 * median(contenders[2 * n].seconds) / count,
                1e9 * median(contenders[2 * n + 1].seconds) / count, bytes[n] / count);
  }
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) {
  const halocart::Runtime runtime(argc, argv);
  const halocart::Index n = benchmark::argument(argc, argv, 1, 256);
  const int rounds = std::max(static_cast<int>(benchmark::argument(argc, argv, 2, 9)), 1);
  const halocart::Grid grid(MPI_COMM_WORLD, {.cells = {n, n, n}});
  const halocart::Field<double> u = benchmark::smooth_field(grid);
  benchmark::beside_a_step(u, rounds);
  benchmark::against_all_reduces(u, rounds);
  benchmark::as_they_multiply(u, rounds);
}
