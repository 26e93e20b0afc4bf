#include <cmath>

#include "runtime/communicator.hpp"
#include "support/walls.hpp"

namespace {

using Unknown = hc::Field<double>;

/// shift * u - laplacian(u) + drift * du/dx, for each component.
void transport(double shift, double drift, const Unknown& in, const Unknown& out) {
  const int components = in.components();
  hc::apply(
      "transport", hc::read(in, hc::star(1)), hc::write(out), hc::position(),
      KOKKOS_LAMBDA(hc::In<double> all, hc::Out<double> result, hc::Position p) {
        for (int c = 0; c < components; ++c) {
          const hc::In<double> u = all[c];
          double sum = shift * u() + drift * (u(1, 0, 0) - u(-1, 0, 0)) / (p.dx_lower + p.dx_upper);
          for (int axis = 0; axis < 3; ++axis) {
            const hc::Position::Along along = p.along(axis);
            sum +=
                ((u() - u.along(axis, 1)) / along.upper + (u() - u.along(axis, -1)) / along.lower) /
                along.width;
          }
          result[c]() = sum;
        }
      });
}

struct Transport {
  double shift = 1, drift = 0;

  void operator()(const Unknown& in, const Unknown& out) const { transport(shift, drift, in, out); }
};

/// Makes the right side of a known solution, and returns what `solve` finds.
std::vector<double> recovered(MPI_Comm comm, Ranks ranks, unsigned seed) {
  const hc::Grid grid(comm, {.cells = {9, 8, 6},
                             .periodic = {false, false, seed % 3 == 0},
                             .ranks = ranks,
                             .y = [](double s) { return s + s * s; }});
  const bool is_symmetric = seed % 2 == 0;
  const Unknown x(
      grid, "x",
      {.location = all_locations[seed < 4 ? 0 : seed], .components = seed % 4 == 1 ? 2 : 1});
  set_random_walls(x, seed);
  const Unknown b(grid, "b", {.location = x.location(), .components = x.components()});
  const Transport a{3, is_symmetric ? 0.0 : 8.0};
  x.fill(Noise{});
  const std::vector<double> known = all_values(x);
  a(x, b);
  x.fill(0);
  hc::KrylovOptions options{
      .method = is_symmetric ? hc::Krylov::conjugate_gradients : hc::Krylov::bicgstab,
      .tolerance = 1e-12};
  if (seed < 3) options.preconditioners = {hc::Multigrid(x, {.shift = 3})};
  const hc::Convergence result = hc::solve(a, x, b, options);
  EXPECT_LE(result.relative_residual, 1e-12);
  EXPECT_LE(result.iterations, seed < 3 ? 30 : 150);
  EXPECT_THAT(all_values(x), testing::Pointwise(testing::DoubleNear(1e-9), known));
  return all_values(x);
}

MPI_TEST(Krylov, FindsAKnownSolutionWithTheSameBitsOnEverySplit, {2, 2, 1}) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    const std::vector<double> shared = recovered(comm, ranks, seed);
    if (hc::detail::rank_in(comm) == 0) {
      EXPECT_TRUE(all_same_bits(shared, recovered(MPI_COMM_SELF, {1, 1, 1}, seed)));
    }
  }
}

MPI_TEST(Krylov, ALargeConstantInTheSolutionHidesNothing, {2, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {12, 6, 6}, .ranks = ranks});
  const Unknown b(grid, "b");
  const auto rise_over = [&](double level) {
    const Unknown x(grid, "x");
    x.set_boundary(hc::dirichlet(level));
    b.fill(1);
    hc::solve(Transport{0}, x, b);
    return hc::max(x) - level;
  };
  EXPECT_NEAR(rise_over(1e5), rise_over(0), 1e-8);

  // A backward Euler step of 1e-5 for a faint cosine, which is an eigenvector.
  const Unknown x(grid, "x");
  const double angle = std::acos(-1.0) / 12;
  x.fill_from_host([&](hc::Position p) { return 300 + 0.01 * std::cos(12 * angle * p.x); });
  b.fill_from_host([&](hc::Position p) { return 1e5 * (300 + 0.01 * std::cos(12 * angle * p.x)); });
  hc::solve(Transport{1e5}, x, b);
  EXPECT_NEAR(hc::max(x) - 300, 0.01 * std::cos(angle / 2) / (1 + 288e-5 * (1 - std::cos(angle))),
              1e-11);
}

/// out += factor * in
void add_multiple(double factor, const Unknown& in, const Unknown& out) {
  hc::apply(
      "add", hc::read(in), hc::update(out),
      KOKKOS_LAMBDA(hc::In<double> a, hc::Out<double> b) { b() += factor * a(); });
}

MPI_TEST(Krylov, SolvesForSeveralFields, {2, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {8, 8, 8}, .ranks = ranks});
  const std::vector x{Unknown(grid, "u"), Unknown(grid, "v")};
  const std::vector b{Unknown(grid, "f"), Unknown(grid, "g")};
  const auto coupled = [](const std::vector<Unknown>& in, const std::vector<Unknown>& out) {
    for (int n = 0; n < 2; ++n) {
      Transport{}(in[n], out[n]);
      add_multiple(n == 0 ? 2 : -1, in[1 - n], out[n]);
    }
  };
  x[0].fill(Noise{});
  b[0].fill(7);
  b[1].fill(2);
  hc::solve(coupled, x, b, {.preconditioners = {hc::Multigrid(x[0], {.shift = 1}), {}}});
  for (int n = 0; n < 2; ++n)
    EXPECT_THAT(all_values(x[n]), testing::Each(testing::DoubleNear(1 + 2 * n, 1e-6)));
}

MPI_TEST(Krylov, SaysWhyItFails, {2, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {8, 6, 4}, .ranks = ranks});
  const Unknown x(grid, "x");
  const Unknown b(grid, "b");
  const auto attempt = [&](const hc::FieldOperator& a, const hc::KrylovOptions& options = {}) {
    x.fill(0);
    hc::solve(a, x, b, options);
  };
  b.fill(Noise{});
  EXPECT_ERROR("not converged after 3 iterations", attempt(Transport{}, {.max_iterations = 3}));
  EXPECT_ERROR("stalled", attempt(Transport{}, {.tolerance = 1e-19}));
  EXPECT_ERROR("conjugate gradients broke down in iteration 1, since the operator",
               attempt(Transport{-1e4}, {.method = hc::Krylov::conjugate_gradients}));
  EXPECT_ERROR("not linear", attempt([](const Unknown&, const Unknown& out) { out.fill(1); }));
  EXPECT_ERROR("one for each field", attempt(Transport{}, {.preconditioners = {{}, {}}}));
  EXPECT_ERROR("'x' twice", hc::solve(Transport{}, x, x));
  EXPECT_ERROR("same location", hc::solve(Transport{}, x, Unknown(grid, "c", {.components = 2})));
  b.fill(1);
  EXPECT_ERROR("BiCGStab broke down", attempt(Transport{0}));
  b.fill(NAN);
  EXPECT_ERROR("NaN", attempt(Transport{}));
  b.fill(0);
  x.fill(5);
  EXPECT_EQ(hc::solve(Transport{}, x, b).iterations, 0);
  EXPECT_EQ(hc::norm(x), 0);
}

}  // namespace
