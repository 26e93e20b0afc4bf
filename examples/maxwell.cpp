// Rings a metal box with a short pulse of current, and finds its resonances in the field at one
// point.

#include <cmath>
#include <complex>
#include <cstdio>
#include <numbers>
#include <vector>

#include "yee.hpp"

namespace hc = halocart;
using std::numbers::pi;

namespace {

constexpr hc::Point size{1.0, 0.75, 0.5};
constexpr double spacing = 1.0 / 32;
constexpr double dt = 0.5 * spacing;

std::vector<double> ring() {
  const hc::Grid grid(MPI_COMM_WORLD, {.cells = {32, 24, 16}, .upper = size});
  const yee::Cavity cavity(grid);
  const hc::Probes antenna(grid, {{0.21, 0.17, 0.1}});
  const hc::Probes receiver(grid, {{0.83, 0.61, 0.4}});
  std::vector<double> trace;

  hc::Program step(grid);
  cavity.step(dt / spacing, [&](const auto&... stencil) { step.apply(stencil...); });
  step.inject(antenna, cavity.e[2], [](std::int64_t n, std::span<double> current) {
    const double phase = (static_cast<double>(n) * dt - 1) / 0.2;
    current[0] = phase * std::exp(-phase * phase);
  });
  step.sample(receiver, cavity.e[2],
              [&](std::int64_t, std::span<const double> ez) { trace.push_back(ez[0]); });
  step.run(4000);
  return trace;
}

/// The strength of one frequency, under a window that keeps the others out.
double strength(const std::vector<double>& trace, double frequency) {
  std::complex<double> sum = 0;
  for (std::size_t n = 0; n < trace.size(); ++n) {
    const auto step = static_cast<double>(n);
    const double window = std::pow(std::sin(pi * step / static_cast<double>(trace.size())), 2);
    sum += trace[n] * std::polar(window, 2 * pi * frequency * step * dt);
  }
  return std::abs(sum);
}

}  // namespace

int main(int argc, char** argv) {
  const hc::Runtime runtime(argc, argv);
  const std::vector<double> trace = ring();
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank != 0) return 0;

  constexpr double resolution = 0.0005;
  std::vector<double> spectrum(3000);
  for (std::size_t n = 0; n < spectrum.size(); ++n)
    spectrum[n] = strength(trace, static_cast<double>(n) * resolution);
  const double faintest = 0.05 * std::ranges::max(spectrum);
  std::puts("The resonances below 1.5:");
  for (std::size_t n = 1; n + 1 < spectrum.size(); ++n) {
    if (spectrum[n] > std::max({spectrum[n - 1], spectrum[n + 1], faintest}))
      std::printf("%.4f\n", static_cast<double>(n) * resolution);
  }
}
