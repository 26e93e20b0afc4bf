#pragma once

// Conductivities for the solver, in the unit cube.

#include <cmath>
#include <numbers>
#include <random>
#include <vector>

#include <halocart/halocart.hpp>

namespace benchmark {

/// It varies by a factor of 55.
inline void fill_smooth(const halocart::Field<double>& beta) {
  beta.fill_from_host([](halocart::Position p) {
    constexpr double turn = 2 * std::numbers::pi;
    return std::exp(2 * std::sin(turn * p.x) * std::sin(turn * p.y) * std::cos(turn * p.z));
  });
}

/// `contrast` in overlapping spheres that fill 30% of the cube, and 1 between them.
inline void fill_spheres(const halocart::Field<double>& beta, double contrast, int count = 200,
                         unsigned seed = 1) {
  const double radius = 0.078 * std::cbrt(200.0 / count);
  const halocart::Box block = beta.block();
  const halocart::Index3 cells = beta.grid().cells();
  std::vector<double> values(block.count(), 1);
  std::mt19937 random(seed);
  for (int sphere = 0; sphere < count; ++sphere) {
    halocart::Point centre{};
    halocart::Box near;
    for (int axis = 0; axis < 3; ++axis) {
      centre[axis] = static_cast<double>(random()) * 0x1p-32;
      const auto index = [&](double x) {
        return static_cast<halocart::Index>(x * static_cast<double>(cells[axis]));
      };
      near.lower[axis] = std::max(block.lower[axis], index(centre[axis] - radius));
      near.upper[axis] = std::min(block.upper[axis], index(centre[axis] + radius) + 1);
    }
    const auto gap = [&](int axis, halocart::Index i) {
      return (static_cast<double>(i) + 0.5) / static_cast<double>(cells[axis]) - centre[axis];
    };
    if (near.empty()) continue;
    halocart::detail::loop_over(near, [&](halocart::Index i, halocart::Index j, halocart::Index k) {
      if (std::hypot(gap(0, i), gap(1, j), gap(2, k)) >= radius) return;
      values[i - block.lower[0] +
             block.extent(0) * (j - block.lower[1] + block.extent(1) * (k - block.lower[2]))] =
          contrast;
    });
  }
  beta.copy_from(values.data());
}

}  // namespace benchmark
