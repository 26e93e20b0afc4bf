#include "grid/grid_state.hpp"
#include "support/counters.hpp"
#include "support/ghosts.hpp"

namespace {

/// `streaming` takes the path of fields that exceed the cache.
hc::Grid periodic_grid(MPI_Comm comm, Ranks ranks, const hc::Index3& cells, bool streaming) {
  hc::Grid grid(comm, {.cells = cells, .periodic = {true, true, true}, .ranks = ranks});
  hc::detail::state_of(grid).thresholds.cache_bytes = streaming ? 0 : Index{1} << 40U;
  hc::detail::state_of(grid).checking = hc::detail::Checking::samples;
  return grid;
}

template <class T>
void diffuse(const hc::Field<T>& from, const hc::Field<T>& to) {
  const int components = from.components();
  hc::apply(
      "a label too long for a short string", hc::read(from, hc::star(1)), hc::write(to),
      KOKKOS_LAMBDA(hc::In<T> t, hc::Out<T> out) {
        for (int c = 0; c < components; ++c) {
          out[c]() =
              t[c]() + T(0.1) * (t[c](-1, 0, 0) + t[c](1, 0, 0) + t[c](0, -1, 0) + t[c](0, 1, 0) +
                                 t[c](0, 0, -1) + t[c](0, 0, 1) - 6 * t[c]());
        }
      });
}

template <class T>
void expect_diffusion_as_in_a_loop(const hc::Grid& grid, int components) {
  const hc::Field<T> u(grid, "u", {.components = components});
  const hc::Field<T> next = u.like("next");
  u.fill(Noise{});
  diffuse(u, next);
  const hc::Index3 n = grid.cells();
  const auto expected = [&](Index i, Index j, Index k, int c) {
    const auto t = [&](int di, int dj, int dk) {
      return static_cast<T>(
          noise_at((i + di + n[0]) % n[0], (j + dj + n[1]) % n[1], (k + dk + n[2]) % n[2], c));
    };
    return t(0, 0, 0) + T(0.1) * (t(-1, 0, 0) + t(1, 0, 0) + t(0, -1, 0) + t(0, 1, 0) +
                                  t(0, 0, -1) + t(0, 0, 1) - 6 * t(0, 0, 0));
  };
  EXPECT_EQ(wrong_values(next, expected), 0);
}

MPI_TEST(Apply, HasTheBitsOfASimpleLoopOnEveryPath, {1, 1, 1}, {2, 1, 1}, {1, 1, 3}, {2, 2, 2}) {
  for (const bool streaming : {false, true}) {
    const hc::Grid grid = periodic_grid(comm, ranks, {101, 19, 10}, streaming);
    expect_diffusion_as_in_a_loop<double>(grid, 1);
    expect_diffusion_as_in_a_loop<float>(grid, 3);
    expect_diffusion_as_in_a_loop<double>(periodic_grid(comm, ranks, {70, 4, 3}, streaming), 5);
  }
}

MPI_TEST(Apply, WorksOnFlatGridsAndVeryLongRows, {1, 1, 1}, {2, 1, 1}) {
  for (const hc::Index3& cells :
       {hc::Index3{70, 140, 1}, hc::Index3{9001, 1, 1}, hc::Index3{2, 1, 9}}) {
    expect_diffusion_as_in_a_loop<double>(periodic_grid(comm, ranks, cells, true), 1);
  }
}

/// The complex noise at a point times that at the next along x, with every product rounded.
Kokkos::complex<double> unfused_product(Index i, Index j, Index k, Index cells) {
  const auto product = [&](int left, int right) {
    const volatile double rounded =
        noise_at(i, j, k, left) * noise_at((i + 1) % cells, j, k, right);
    return rounded;
  };
  return {product(0, 0) - product(1, 1), product(0, 1) + product(1, 0)};
}

MPI_TEST(Apply, ComplexProductsDoNotDependOnWhereARowStarts, {1, 1, 1}, {2, 1, 1}, {3, 1, 1}) {
  using Complex = Kokkos::complex<double>;
  const hc::Grid grid = periodic_grid(comm, ranks, {41, 2, 2}, true);
  const hc::Field<Complex> u(grid, "u");
  const hc::Field<Complex> out = u.like("out");
  u.fill(KOKKOS_LAMBDA(hc::Position p) {
    return Complex(noise_at(p.i, p.j, p.k), noise_at(p.i, p.j, p.k, 1));
  });
  const auto expected = [](Index i, Index j, Index k, int) { return unfused_product(i, j, k, 41); };
  for (Index cut = 0; cut <= 17; ++cut) {
    out.fill(0);
    for (const hc::Box& part :
         {hc::Box{{0, 0, 0}, {cut, 2, 2}}, hc::Box{{cut, 0, 0}, {41, 2, 2}}}) {
      hc::apply(
          "product", part, hc::read(u, hc::star(1)), hc::write(out),
          KOKKOS_LAMBDA(hc::In<Complex> z, hc::Out<Complex> to) { to() = z() * z(1, 0, 0); });
    }
    EXPECT_EQ(wrong_values(out, expected), 0) << "cut at " << cut;
  }
}

MPI_TEST(Apply, NorDoComplexProductsOfRealFields, {1, 1, 1}, {3, 1, 1}) {
  using Complex = Kokkos::complex<double>;
  for (const bool streaming : {false, true}) {
    const hc::Field<double> u(periodic_grid(comm, ranks, {71, 2, 2}, streaming), "u",
                              {.components = 2});
    const hc::Field<double> out = u.like("out");
    u.fill(Noise{});
    hc::apply(
        "product", hc::read(u, hc::star(1)), hc::write(out),
        KOKKOS_LAMBDA(hc::In<double> z, hc::Out<double> to) {
          const Complex product = Complex(z[0](), z[1]()) * Complex(z[0](1, 0, 0), z[1](1, 0, 0));
          to[0]() = product.real();
          to[1]() = product.imag();
        });
    const auto expected = [](Index i, Index j, Index k, int c) {
      const Complex product = unfused_product(i, j, k, 71);
      return c == 0 ? product.real() : product.imag();
    };
    EXPECT_EQ(wrong_values(out, expected), 0);
  }
}

MPI_TEST(Apply, VisitsEachPointOfABoxOnceWithItsPositionAndMixedTypes, {1, 1, 1}, {3, 2, 2}) {
  for (const bool streaming : {false, true}) {
    const hc::Grid grid = periodic_grid(comm, ranks, {450, 9, 8}, streaming);
    const hc::Field<float> source(grid, "source");
    const hc::Field<std::int8_t> marks(grid, "marks");
    const hc::Field<std::int64_t> counts(grid, "counts");
    source.fill(2);
    marks.fill(-1);
    counts.fill(5);
    const hc::Box box{{3, 1, 0}, {287, 9, 3}};  // some ranks have no part in it
    hc::apply(
        "mark", box, hc::position(), hc::write(marks), hc::read(source, hc::box(1)),
        hc::update(counts),
        KOKKOS_LAMBDA(hc::Position p, hc::Out<std::int8_t> mark, hc::In<float> in,
                      hc::Out<std::int64_t> count) {
          mark() = static_cast<std::int8_t>(p.i % 50 + p.j + p.k);
          count() += static_cast<std::int64_t>(in(1, -1, 1));
        });
    EXPECT_EQ(
        wrong_values(marks, [&](Index i, Index j, Index k,
                                int) { return box.contains({i, j, k}) ? i % 50 + j + k : -1; }),
        0);
    EXPECT_EQ(wrong_values(counts, [&](Index i, Index j, Index k,
                                       int) { return box.contains({i, j, k}) ? 7 : 5; }),
              0);
  }
}

MPI_TEST(Apply, ASteadyStepAllocatesNothing, {1, 1, 1}, {2, 1, 2}) {
  if (steps_allocate()) GTEST_SKIP() << "the checks allocate, or Kokkos does";
  const hc::Grid grid(comm,
                      {.cells = {80, 80, 60}, .periodic = {false, true, false}, .ranks = ranks});
  const hc::Field<double> u(grid, "u");
  const hc::Field<double> next = u.like("next");
  const hc::Probes probes(grid, {{0.5, 0.5, 0.5}, {0.1, 0.2, 0.3}});
  const std::vector<double> amounts{1, 2};
  std::vector<double> values;
  const auto step = [&] {
    u.set_boundary(hc::dirichlet([&](hc::Position p) { return p.x; }), hc::Wall::z_lower);
    diffuse(u, next);
    hc::swap_values(u, next);
    probes.inject(u, amounts);
    probes.sample(u, values);
    values[0] = hc::norm(u);
  };
  EXPECT_GT(Counters::during(step).allocations, 0);
  step();
  for (int call = 0; call < 9; ++call) EXPECT_EQ(Counters::during(step).allocations, 0);
}

}  // namespace
