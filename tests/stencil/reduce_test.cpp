#include <cmath>
#include <limits>

#include "support/mpi_test.hpp"

namespace {

MPI_TEST(Reduce, ASumIsExactOnAnySplit, {1, 1, 1}, {2, 1, 1}, {1, 3, 1}, {3, 1, 2}) {
  const hc::Field<double> u(hc::Grid(comm, {.cells = {12, 10, 7}, .ranks = ranks}), "u");
  u.fill(KOKKOS_LAMBDA(hc::Position p) {
    return Kokkos::Array<double, 3>{{1e16, 1, -1e16}}[(p.i + 12 * (p.j + 10 * p.k)) % 3];
  });
  EXPECT_EQ(hc::sum(u), 280);
  EXPECT_EQ(hc::min(u), -1e16);
  EXPECT_EQ(hc::max(u), 1e16);
}

MPI_TEST(Reduce, ThreadsAndRanksGiveTheBitsOfOneRank, {2, 1, 1}, {3, 2, 2}) {
  const auto results = [](const hc::Grid& grid) {
    const hc::Field<double> a(grid, "a", {.components = 2});
    const hc::Field<double> b = a.like("b");
    a.fill(Noise{});
    b.fill(Labels{});
    return std::array{hc::sum(a),  hc::sum(a, 1), hc::dot(a, b),
                      hc::norm(a), hc::min(a),    hc::max(b)};
  };
  const auto found = results(hc::Grid(comm, {.cells = {53, 31, 17}, .ranks = ranks}));
  EXPECT_TRUE(all_same_bits(found, results(hc::Grid(MPI_COMM_SELF, {.cells = {53, 31, 17}}))));
  double squares = 0;
  for_each_index({{}, {53, 31, 17}}, [&](Index i, Index j, Index k) {
    squares += std::pow(noise_at(i, j, k), 2) + std::pow(noise_at(i, j, k, 1), 2);
  });
  EXPECT_NEAR(found[3], std::sqrt(squares), 1e-10);
  EXPECT_EQ(found[5], label_of(52, 30, 16, 1));
}

MPI_TEST(Reduce, IntegersStayExactAndComplexDotsConjugate, {1, 1, 1}, {2, 2, 1}) {
  const hc::Grid grid(comm, {.cells = {2, 2, 1}, .ranks = ranks});
  constexpr std::int64_t large = (std::int64_t{1} << 60U) + 1;
  const hc::Field<std::int64_t> n(grid, "n");
  n.fill(KOKKOS_LAMBDA(hc::Position p) { return -large - p.i; });
  EXPECT_EQ(hc::sum(n), -4 * large - 2);
  EXPECT_EQ(hc::min(n), -large - 1);
  EXPECT_EQ(hc::max(n), -large);
  const hc::Field<std::uint64_t> bits(grid, "bits", {.components = 2});
  bits.fill(KOKKOS_LAMBDA(hc::Position p, int c) { return p.i * c == 1 ? ~std::uint64_t{0} : 3; });
  EXPECT_EQ(hc::min(bits), 3U);
  EXPECT_EQ(hc::max(bits), ~std::uint64_t{0});

  using Complex = Kokkos::complex<float>;
  const hc::Field<Complex> a(grid, "a");
  const hc::Field<Complex> b = a.like("b");
  a.fill(Complex(3, 4));
  b.fill(Complex(0, 1));
  EXPECT_EQ(hc::sum(a), Kokkos::complex<double>(12, 16));
  EXPECT_EQ(hc::dot(a, b), Kokkos::complex<double>(16, 12));
  EXPECT_EQ(hc::norm(a), 10);
}

MPI_TEST(Reduce, NanPropagatesAndZerosKeepTheirOrder, {1, 1, 1}, {2, 2, 2}) {
  const hc::Field<double> u(hc::Grid(comm, {.cells = {4, 4, 4}, .ranks = ranks}), "u",
                            {.components = 2});
  u.fill_from_host([](hc::Position p, int c) {
    return c == 1 && p.i + p.j + p.k == 9 ? -std::nan("") : std::copysign(0.0, p.x - 0.5);
  });
  EXPECT_TRUE(std::isnan(hc::sum(u)) && std::isnan(hc::min(u)) && std::isnan(hc::max(u)) &&
              std::isnan(hc::norm(u)));
  EXPECT_TRUE(std::signbit(hc::min(u, 0)));
  EXPECT_FALSE(std::signbit(hc::max(u, 0)));
}

MPI_TEST(Reduce, SeveralAtOnceOverABoxKeepingEachAxis, {1, 1, 1}, {3, 2, 2}) {
  const hc::Grid grid(comm,
                      {.cells = {40, 30, 20}, .periodic = {true, false, false}, .ranks = ranks});
  const hc::Field<double> u(grid, "u");
  u.fill(Labels{});
  const hc::Box box{{0, 2, 11}, {39, 29, 19}};
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> sums;
    std::vector<std::int64_t> lowest;
    double steepest = 0;
    hc::reduce(
        "profile", box, hc::read(u, hc::star(1)), hc::sum_into(sums, axis), hc::max_into(steepest),
        hc::min_into(lowest, axis),
        KOKKOS_LAMBDA(hc::In<double> in, hc::Out<double> sum, hc::Out<double> slope,
                      hc::Out<std::int64_t> low) {
          sum() = in(0, 0, 1);
          slope() = in(-1, 0, 0) - in();
          low() = static_cast<std::int64_t>(in());
        });
    std::vector<double> expected_sums(box.extent(axis));
    std::vector<std::int64_t> expected_lowest(box.extent(axis), 1'000'000);
    for_each_index(box, [&](Index i, Index j, Index k) {
      const Index n = hc::Index3{i, j, k}[axis] - box.lower[axis];
      expected_sums[n] += label_of(i, j, k + 1);
      expected_lowest[n] =
          std::min(expected_lowest[n], static_cast<std::int64_t>(label_of(i, j, k)));
    });
    EXPECT_EQ(sums, expected_sums);
    EXPECT_EQ(lowest, expected_lowest);
    EXPECT_EQ(steepest, 39);
  }
}

MPI_TEST(Reduce, MayWriteFieldsAndTakeNoPoints, {2, 1, 1}) {
  const hc::Field<double> u(hc::Grid(comm, {.cells = {4, 3, 2}}), "u");
  double sum = 1;
  double least = 0;
  const auto run = [&](const hc::Box& box) {
    hc::reduce(
        "both", box, hc::update(u), hc::sum_into(sum), hc::min_into(least),
        KOKKOS_LAMBDA(hc::Out<double> value, hc::Out<double> term, hc::Out<double> low) {
          low() = term() = value() += 2;
        });
  };
  run({});
  EXPECT_EQ(sum, 0);
  EXPECT_EQ(least, std::numeric_limits<double>::infinity());
  run(u.domain());
  EXPECT_EQ(sum, 48);
  EXPECT_EQ(hc::sum(u), 48);
}

MPI_TEST(Reduce, LongRowsOfDoublesGiveWhatTheirTermsGive, {1, 1, 1}, {2, 2, 1}) {
  const hc::Grid grid(comm, {.cells = {131, 5, 3}, .ranks = ranks});
  const hc::Field<double> u(grid, "u", {.location = hc::Location::node, .components = 2});
  u.fill(Noise{});
  double total = 0;
  double lowest = 0;
  hc::reduce(
      "terms", hc::read(u), hc::sum_into(total), hc::min_into(lowest),
      KOKKOS_LAMBDA(hc::In<double> value, hc::Out<double> term, hc::Out<double> low) {
        term() = low() = value[1]();
      });
  EXPECT_EQ(hc::sum(u, 1), total);
  EXPECT_EQ(hc::min(u, 1), lowest);
}

}  // namespace
