#include "support/mpi_test.hpp"

namespace {

struct ReadAcrossWalls {
  KOKKOS_INLINE_FUNCTION void operator()(hc::In<double> u, hc::Out<double> out) const {
    out() = u(0, -2, 0) + u(0, -1, 0) + u(0, 1, 0) + u(0, 2, 0);
  }
};

MPI_TEST(Robin, GhostsAndProbesContinueAStraightLineThatMeetsTheCondition, {1, 1, 1}, {2, 2, 1}) {
  const hc::Grid grid(comm, {.cells = {4, 6, 1}, .upper = {1, 3, 1}, .ranks = ranks});
  const auto line = [](hc::Position p) { return 2 + p.x + 5 * p.y; };
  const std::vector<hc::Point> points = hc::points_on_line({0.5, 0, 0.5}, {0.5, 3, 0.5}, 31);
  const hc::Probes probes(grid, points, {hc::Interpolation::cubic});
  for (const hc::Location location : {hc::Location::cell, hc::Location::y_face}) {
    const hc::Field<double> u(grid, "u", {.halo = 2, .location = location});
    const hc::Field<double> out = u.like("out");
    u.fill_from_host(line);
    for (const hc::Point& given :
         std::vector<hc::Point>{{1, 2}, {-30, -0.1}, {0, 4}, {3, 0}, {1, 1e-320}, {2, 7}}) {
      const double a = given[0];
      const double b = given[1];
      u.set_boundary(hc::robin(a, b, [&](hc::Position p) { return a * line(p) - b * 5; }),
                     hc::Wall::y_lower);
      u.set_boundary(hc::robin(a, b, [&](hc::Position p) { return a * line(p) + b * 5; }),
                     hc::Wall::y_upper);
      hc::apply("sum", hc::read(u, hc::along(1, -2, 2)), hc::write(out), ReadAcrossWalls{});
      const std::vector<double> sums = all_values(out);
      const std::vector<double> values = all_values(u);
      for (std::size_t n = 0; n < sums.size(); ++n) EXPECT_NEAR(sums[n], 4 * values[n], 1e-12) << a;
      const std::vector<double> probed = probes.sample(u);
      for (std::size_t n = 0; n < points.size(); ++n)
        EXPECT_NEAR(probed[n], 2.5 + 5 * points[n][1], 1e-12) << a;
    }
  }
}

MPI_TEST(Robin, AComplexFieldTakesAComplexConstant, {1, 1, 1}) {
  using Complex = Kokkos::complex<float>;
  const hc::Grid grid(comm, {.cells = {1, 1, 1}, .periodic = {false, true, true}});
  const hc::Field<Complex> u(grid, "u");
  const hc::Field<Complex> ghost = u.like("ghost");
  u.fill(Complex(1, 2));
  u.set_boundary(hc::robin(12, 2, Complex(8, 16)));
  hc::apply(
      "ghost", hc::read(u, hc::star(1)), hc::write(ghost),
      KOKKOS_LAMBDA(hc::In<Complex> in, hc::Out<Complex> out) { out() = in(1, 0, 0); });
  // 12 (ghost + u) / 2 + 2 (ghost - u) = g
  EXPECT_TRUE(same_bits(all_values(ghost).at(0), Complex(0.5, 1)));
}

MPI_TEST(Robin, AConditionWithoutAStableSolutionIsRefused, {2, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {4, 4, 4}, .ranks = ranks});
  const hc::Field<double> u(grid, "u");
  EXPECT_ERROR("not both 0", u.set_boundary(hc::robin(0, 0, 1.0)));
  EXPECT_ERROR("robin(1, -2, g) for field 'u'", u.set_boundary(hc::robin(1, -2, 1.0)));
  EXPECT_ERROR("finite", u.set_boundary(hc::robin(std::nan(""), 1, 1.0)));
  EXPECT_ERROR("has integers", hc::Field<int>(grid, "n").set_boundary(hc::robin(1, 1, 1)));
}

}  // namespace
