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

/// The usual way: the rank that holds a point's cell interpolates, and an all-reduce tells the
/// others. It needs fresh ghosts, on the host.
void sample_one_by_one(const hc::Field<double>& u, const std::vector<hc::Point>& points,
                       std::vector<double>& values) {
  const hc::Box block = u.block();
  const auto cells = static_cast<double>(u.grid().cells()[0]);
  const auto strides = u.strides();
  const double* origin = u.data();
  for (std::size_t n = 0; n < points.size(); ++n) {
    hc::Index3 cell{};
    hc::Point part{};
    Index at = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double x = points[n][axis] * cells;
      const double below = std::clamp(std::floor(x - 0.5), 0.0, cells - 2);
      cell[axis] = static_cast<Index>(x);
      part[axis] = x - 0.5 - below;
      at += (static_cast<Index>(below) - block.lower[axis]) * strides[axis];
    }
    const auto mix = [](double a, double b, double t) { return a + t * (b - a); };
    const auto row = [&](Index first) { return mix(origin[first], origin[first + 1], part[0]); };
    const auto plane = [&](Index first) {
      return mix(row(first), row(first + strides[1]), part[1]);
    };
    values[n] = block.contains(cell) ? mix(plane(at), plane(at + strides[2]), part[2]) : 0;
    MPI_Allreduce(MPI_IN_PLACE, &values[n], 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }
}

void against_all_reduces(const hc::Field<double>& u, int rounds) {
  constexpr Index count = 10'000;
  // Each has points of its own, so that neither finds its values in the cache from the other.
  const hc::Probes probes(u.grid(), random_points(count + 1));
  const std::vector<hc::Point> points = random_points(count);
  std::vector<double> values;
  std::vector<double> rivals(count);
  std::vector<double> zeros(count);
  const auto bare = [&] {
    for (double& zero : zeros)
      MPI_Allreduce(MPI_IN_PLACE, &zero, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  };
  std::vector<Contender> contenders{{"a batch of 10,000", [&] { probes.sample(u, values); }},
                                    {"one by one", [&] { sample_one_by_one(u, points, rivals); }},
                                    {"its all-reduces alone", bare}};
  hc::exchange_halos(u);
  alternate(contenders, 3 * rounds);
  values = hc::Probes(u.grid(), points).sample(u);
  if (!std::ranges::equal(values, rivals,
                          [](double a, double b) { return std::abs(a - b) < 1e-12; })) {
    throw hc::Error("sampling one by one gives other values");
  }
  if (u.grid().rank() != 0) return;
  std::printf("\n%-22s %10s %16s\n", "", "ns a point", "over the batch");
  for (const Contender& contender : contenders) {
    std::printf("%-22s %10.1f %16.1f\n", contender.name.c_str(),
                1e9 * median(contender.seconds) / count, median(ratios(contender, contenders[0])));
  }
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
  if (!halocart::detail::fields_on_device()) benchmark::against_all_reduces(u, rounds);
  benchmark::as_they_multiply(u, rounds);
}
