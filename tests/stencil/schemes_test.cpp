// Finite differences, Runge-Kutta stages and random numbers.

#include <cmath>

#include "support/mpi_test.hpp"

namespace {

MPI_TEST(Schemes, DifferenceWeightsAreTheTextbookFractions, {1, 1, 1}) {
  static_cast<void>(comm);
  using testing::ElementsAre;
  EXPECT_THAT((hc::difference_weights<-2, 2>(1)),
              ElementsAre(1.0 / 12, -2.0 / 3, 0, 2.0 / 3, -1.0 / 12));
  EXPECT_THAT(
      (hc::difference_weights<-4, 4>(2)),
      ElementsAre(-1.0 / 560, 8.0 / 315, -0.2, 1.6, -205.0 / 72, 1.6, -0.2, 8.0 / 315, -1.0 / 560));
  EXPECT_THAT((hc::difference_weights<0, 2>(1)), ElementsAre(-1.5, 2, -0.5));
  EXPECT_THAT((hc::difference_weights<-1, 2>(1, 0.5)),
              ElementsAre(1.0 / 24, -9.0 / 8, 9.0 / 8, -1.0 / 24));
  EXPECT_THAT((hc::difference_weights<-2, 1>(0, -0.5)),
              ElementsAre(-1.0 / 16, 9.0 / 16, 9.0 / 16, -1.0 / 16));
  EXPECT_ERROR("below its number of values", hc::difference_weights<0, 1>(2));
}

MPI_TEST(Schemes, ADifferenceIsExactForAPolynomialOfItsDegree, {1, 2, 1}) {
  const hc::Grid grid(comm, {.cells = {2, 10, 2}, .upper = {1, 3, 1}, .ranks = ranks});
  const hc::Field<double> u(grid, "u", {.halo = 2});
  u.fill(KOKKOS_LAMBDA(hc::Position p) { return p.x * p.y * p.y * p.y * p.y; });
  const hc::Difference<-2, 2> third(3, 0.3);
  double error = 0;
  hc::reduce(
      "error", hc::Box{{0, 2, 0}, {2, 8, 2}}, hc::read(u, hc::along(1, -2, 2)), hc::position(),
      hc::max_into(error), KOKKOS_LAMBDA(hc::In<double> in, hc::Position p, hc::Out<double> out) {
        out() = hc::math::abs(third(in, 1) - 24 * p.x * p.y);
      });
  EXPECT_LT(error, 1e-11);
}

/// The order at which a method approaches 1 / (1 + t^2), which solves du/dt = -2 t u^2.
double order_of(std::span<const hc::runge_kutta::Stage> stages) {
  const auto error = [&](int steps) {
    const double dt = 2.0 / steps;
    double u = 1;
    for (int n = 0; n < steps; ++n) {
      double memory = std::nan("");
      for (const hc::runge_kutta::Stage& stage : stages)
        u = stage(u, memory, dt * -2 * (n + stage.time) * dt * u * u);
    }
    return std::abs(u - 0.2);
  };
  return std::log2(error(200) / error(400));
}

MPI_TEST(Schemes, EachRungeKuttaMethodHasItsOrder, {1, 1, 1}) {
  static_cast<void>(comm);
  EXPECT_NEAR(order_of(hc::runge_kutta::euler), 1, 0.1);
  EXPECT_NEAR(order_of(hc::runge_kutta::ssp2), 2, 0.1);
  EXPECT_NEAR(order_of(hc::runge_kutta::ssp3), 3, 0.1);
  EXPECT_NEAR(order_of(hc::runge_kutta::low_storage3), 3, 0.1);
  EXPECT_NEAR(order_of(hc::runge_kutta::low_storage4), 4, 0.1);
}

MPI_TEST(Schemes, RandomNumbersAreUniformIndependentAndAlikeOnAnySplit, {1, 1, 1}, {3, 2, 2}) {
  const hc::Grid grid(comm, {.cells = {32, 32, 32}, .ranks = ranks});
  const hc::Field<double> u(grid, "u", {.components = 3});
  u.fill(KOKKOS_LAMBDA(hc::Position p, int c) { return hc::random(7 + c / 2, p, c % 2); });
  EXPECT_EQ(wrong_values(u, [](Index i, Index j, Index k,
                               int c) { return hc::random(7 + c / 2, {i, j, k}, c % 2); }),
            0);
  EXPECT_GE(hc::min(u), 0);
  EXPECT_LT(hc::max(u), 1);
  const std::vector<double> values = all_values(u);
  constexpr std::size_t side = 32;
  constexpr std::size_t count = side * side * side;
  // Pairs fall evenly into 8 x 8 bins: of neighbours along each axis, of two counters and two
  // seeds.
  for (const std::size_t apart : {std::size_t{1}, side, side * side, count, 2 * count}) {
    std::array<double, 64> bins{};
    for (std::size_t n = 0; n < count; ++n)
      ++bins.at(8 * static_cast<int>(8 * values[n]) + static_cast<int>(8 * values[n + apart]));
    double chi_squared = 0;
    for (const double bin : bins) chi_squared += (bin - 512) * (bin - 512) / 512;
    EXPECT_NEAR(chi_squared, 63, 35) << apart;
  }
}

}  // namespace
