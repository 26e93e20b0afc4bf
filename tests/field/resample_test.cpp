#include <cmath>
#include <numbers>
#include <random>

#include "grid/grid_state.hpp"
#include "support/counters.hpp"
#include "support/mpi_test.hpp"
#include "support/scratch.hpp"

namespace {

/// The sum of the values times the part of their volumes that is inside the domain.
double integral_of(const hc::Field<double>& u, int component = 0) {
  std::array<std::vector<double>, 3> widths;
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& faces = u.grid().faces(axis);
    const bool staggered = hc::detail::on_faces(u.location(), axis);
    widths[axis].resize(u.domain().extent(axis));
    for (std::size_t cell = 0; cell + 1 < faces.size(); ++cell) {
      widths[axis][cell] += (faces[cell + 1] - faces[cell]) / 2;
      widths[axis][(cell + (staggered ? 1 : 0)) % widths[axis].size()] +=
          (faces[cell + 1] - faces[cell]) / 2;
    }
  }
  const std::vector<double> values = all_values(u);
  auto value = values.begin() + component * u.domain().count();
  long double sum = 0;
  for_each_index(u.domain(), [&](Index i, Index j, Index k) {
    sum += *value++ * widths[0][i] * widths[1][j] * widths[2][k];
  });
  return static_cast<double>(sum);
}

hc::GridOptions random_cells(std::mt19937& random, const std::array<bool, 3>& periodic,
                             Ranks ranks) {
  hc::GridOptions options{
      .lower = {-1, 0, 3}, .upper = {1, 5, 4}, .periodic = periodic, .ranks = ranks};
  for (int axis = 0; axis < 3; ++axis) {
    options.cells[axis] = ranks[axis] + static_cast<Index>(random() % (random() % 3 == 0 ? 25 : 4));
    const double power = std::array{1.0, 2.5, 0.6}[random() % 3];
    *std::array{&options.x, &options.y, &options.z}[axis] =
        [power, lower = options.lower[axis], upper = options.upper[axis]](double s) {
          return std::lerp(lower, upper, std::pow(s, power));
        };
  }
  return options;
}

struct RoughAndTiny {
  KOKKOS_INLINE_FUNCTION double operator()(hc::Position p, int c) const {
    if (c == 0) return 2 + Noise{}(p, 0);
    return c == 1 ? 0.3 : p.x + p.y < p.z - 1 ? 1 : 1e-300;
  }
};

MPI_TEST(Resample, KeepsTheIntegralAndTheBoundsWithTheSameBitsOnAnySplit, {1, 1, 2}, {3, 2, 2}) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    std::mt19937 random(seed);
    const std::array periodic{random() % 2 == 0, random() % 2 == 0, random() % 2 == 0};
    hc::GridOptions old_cells = random_cells(random, periodic, ranks);
    hc::GridOptions new_cells = random_cells(random, periodic, {ranks[2], ranks[0], ranks[1]});
    const hc::FieldOptions kind{.halo = 0, .location = all_locations[seed % 8], .components = 3};
    const auto resampled = [&](MPI_Comm on) {
      const hc::Field<double> from(hc::Grid(on, old_cells), "from", kind);
      const hc::Field<double> to(hc::Grid(on, new_cells), "to", kind);
      if (on == comm && seed % 3 == 0) hc::detail::state_of(to.grid()).thresholds.piece_bytes = 400;
      from.fill(RoughAndTiny{});
      hc::resample(from, to);
      for (int c = 0; c < 3; ++c) {
        EXPECT_NEAR(integral_of(to, c), integral_of(from, c), 2e-14) << "seed " << seed;
        EXPECT_GE(hc::min(to, c), hc::min(from, c)) << "seed " << seed;
        EXPECT_LE(hc::max(to, c), hc::max(from, c)) << "seed " << seed;
      }
      return all_values(to);
    };
    const std::vector<double> split = resampled(comm);
    old_cells.ranks = new_cells.ranks = {};
    if (hc::detail::rank_in(comm) == 0) {
      EXPECT_TRUE(all_same_bits(split, resampled(MPI_COMM_SELF))) << "seed " << seed;
    }
  }
}

/// The mean error and the largest, from `cells` to 1.5 times as many along x and y, or the reverse.
std::array<double, 2> errors_of(MPI_Comm comm, Index cells, hc::Location location, bool periodic,
                                bool refines) {
  const auto make = [&](Index count, double bend) {
    const auto y = [bend](double s) { return s + bend * std::sin(2 * std::numbers::pi * s); };
    const hc::Grid grid(
        comm, {.cells = {count, count, 1}, .periodic = {periodic, periodic, true}, .y = y});
    return hc::Field<double>(grid, "u", {.location = location});
  };
  const auto exact = [](hc::Position p) {
    return std::sin(2 * std::numbers::pi * p.x) * std::sin(2 * std::numbers::pi * p.y + 0.5);
  };
  const hc::Field<double> from = make(refines ? cells : cells * 3 / 2, 0.05);
  const hc::Field<double> to = make(refines ? cells * 3 / 2 : cells, -0.03);
  from.fill_from_host(exact);
  hc::resample(from, to);
  const std::vector<double> found = all_values(to);
  to.fill_from_host(exact);
  const std::vector<double> expected = all_values(to);
  std::array<double, 2> errors{};
  for (std::size_t n = 0; n < found.size(); ++n) {
    const double error = std::abs(found[n] - expected[n]);
    errors = {errors[0] + error / static_cast<double>(found.size()), std::max(errors[1], error)};
  }
  return errors;
}

MPI_TEST(Resample, ConvergesAtSecondOrder, {1, 2, 1}) {
  for (const hc::Location location :
       {hc::Location::cell, hc::Location::x_face, hc::Location::node}) {
    for (const int kind : {0, 1, 2, 3}) {
      const bool periodic = kind % 2 == 0;
      const std::array coarse = errors_of(comm, 40, location, periodic, kind < 2);
      const std::array fine = errors_of(comm, 320, location, periodic, kind < 2);
      EXPECT_GT(std::log2(coarse[0] / fine[0]) / 3, 1.95) << kind;
      // The largest error depends on where in a cell an extremum falls, so it has a bound and no
      // clean order. A value on a wall stands for half a cell, and is not in the middle of that.
      const bool is_on_wall = !periodic && location != hc::Location::cell;
      EXPECT_LT(fine[1], is_on_wall ? 2.0 / 320 : 25.0 / (320 * 320)) << kind;
    }
  }
}

MPI_TEST(Resample, BetweenEqualCellsItIsACopyOfAnyType, {2, 2, 1}) {
  const hc::Grid blocks(comm, {.cells = {5, 4, 8}, .ranks = ranks});
  // Pencils, whose ranks are in another order.
  const Index turned = 3 - hc::detail::rank_in(comm);
  const hc::Grid pencils =
      hc::Grid::adopt(comm, {.cells = {5, 4, 8}}, {{0, 0, 2 * turned}, {5, 4, 2 * turned + 2}});
  const auto check = [&]<class T>(T scale) {
    const hc::FieldOptions kind{.location = hc::Location::y_edge, .components = 2};
    const hc::Field<T> from(blocks, "from", kind);
    const hc::Field<T> to(pencils, "to", kind);
    const auto value = [&](Index i, Index j, Index k, int c) {
      return static_cast<T>(scale * hc::detail::convert<T>(std::fmod(label_of(i, j, k, c), 7) - 3));
    };
    from.fill_from_host([&](hc::Position p, int c) { return value(p.i, p.j, p.k, c); });
    hc::resample(from, to);
    EXPECT_EQ(wrong_values(to, value), 0);
  };
  check(-HUGE_VAL);
  check(Kokkos::complex<float>(-0.1F, 3));
  check(std::int8_t{5});
  check((std::int64_t{1} << 60U) + 1);
}

MPI_TEST(Resample, IntegersTakeTheNearestValueAndComplexPartsGoByThemselves, {1, 1, 1}, {2, 1, 1}) {
  const hc::Grid coarse(comm, {.cells = {4, 1, 1}, .ranks = ranks});
  const hc::Grid fine(comm, {.cells = {8, 1, 2}, .ranks = ranks});
  const hc::Field<int> labels(coarse, "labels");
  const hc::Field<int> more(fine, "more");
  labels.fill_from_host([](hc::Position p) { return -7 * p.i; });
  hc::resample(labels, more);
  EXPECT_EQ(wrong_values(more, [](Index i, Index, Index, int) { return -7 * (i / 2); }), 0);

  using Complex = Kokkos::complex<float>;
  const hc::Field<Complex> z(fine, "z");
  const hc::Field<Complex> fewer(coarse, "fewer");
  z.fill_from_host(
      [](hc::Position p) { return Complex(static_cast<float>(p.x), static_cast<float>(p.k)); });
  hc::resample(z, fewer);
  EXPECT_EQ(
      wrong_values(fewer, [](Index i, Index, Index,
                             int) { return Complex(static_cast<float>(2 * i + 1) / 8, 0.5); }),
      0);
}

MPI_TEST(Resample, ARankAllocatesInProportionToItsShare, {2, 2, 2}) {
  // From long rows to long columns, where a sum over pairs of old and new cells would have 4096 x
  // 4096 terms.
  const hc::Field<double> rows(hc::Grid(comm, {.cells = {4096, 2, 64}, .ranks = {8, 1, 1}}), "rows",
                               {.halo = 0});
  const hc::Field<double> columns(hc::Grid(comm, {.cells = {2, 4096, 64}, .ranks = ranks}),
                                  "columns", {.halo = 0});
  const Counters used = Counters::during([&] { hc::resample(rows, columns); });
  constexpr Index both_whole_fields = Index{2} * 4096 * 2 * 64 * 8;
  EXPECT_LT(used.allocated_bytes, both_whole_fields);  // in all, not at once
  EXPECT_LT(used.sent_bytes, both_whole_fields / 4);
}

MPI_TEST(Resample, FieldsThatDoNotFitAreRefused, {2, 1, 1}) {
  const hc::Field<double> u(hc::Grid(comm, {.cells = {4, 4, 4}}), "u");
  const auto to = [&](const hc::GridOptions& grid, const hc::FieldOptions& kind = {}) {
    hc::resample(u, hc::Field<double>(hc::Grid(comm, grid), "v", kind));
  };
  EXPECT_ERROR("y runs from 0 to 1 in the old grid, and from 0 to 2 in the new",
               to({.cells = {4, 4, 4}, .upper = {1, 2, 1}}));
  EXPECT_ERROR("the z axis is periodic in one grid only",
               to({.cells = {4, 4, 4}, .periodic = {false, false, true}}));
  EXPECT_ERROR("the other 2 x float64", to({.cells = {8, 4, 4}}, {.components = 2}));
  EXPECT_ERROR("the same ranks",
               hc::resample(u, hc::Field<double>(hc::Grid(MPI_COMM_SELF, {}), "own")));
}

MPI_TEST(Resample, AFileGivesTheBitsOfItsFieldAlsoIfItIsTooSmallToSplit, {1, 1, 1}, {3, 2, 2}) {
  const Scratch scratch(comm);
  const fs::path path = scratch / "small.h5";
  const hc::FieldOptions kind{.location = hc::Location::z_face, .component_names = {"a", "b"}};
  const hc::GridOptions large{.cells = {7, 6, 5}, .periodic = {true, false, false}};
  std::vector<double> expected;
  scratch.on_root([&] {
    const hc::Grid small(MPI_COMM_SELF,
                         {.cells = {3, 1, 2}, .periodic = large.periodic, .z = {0, 0.3, 1}});
    const hc::Field<double> from(small, "u", kind);
    const hc::Field<double> to(hc::Grid(MPI_COMM_SELF, large), "u", kind);
    from.fill(Noise{});
    hc::write_checkpoint(path, from, {.step = 3});
    hc::resample(from, to);
    expected = all_values(to);
  });
  hc::detail::broadcast(comm, expected);
  const hc::Field<double> u(hc::Grid(comm, large), "u", kind);
  EXPECT_EQ(hc::read_checkpoint(path, u, {.resample = true}).step, 3);
  EXPECT_TRUE(all_same_bits(all_values(u), expected));
  u.fill(0);
  hc::read_dataset(path, "fields/u", u, {.resample = true});
  u.fill(0, 1);
  hc::read_dataset(path, "fields/u.b", u, {.component = 1, .resample = true});
  EXPECT_TRUE(all_same_bits(all_values(u), expected));
  const hc::Field<double> elsewhere(hc::Grid(comm, {.cells = large.cells}), "u", kind);
  EXPECT_ERROR("is for another domain", hc::read_checkpoint(path, elsewhere, {.resample = true}));
}

MPI_TEST(Resample, AFieldComesFromItsFileWithItsGrid, {1, 1, 1}, {2, 1, 2}) {
  const Scratch scratch(comm);
  const fs::path path = scratch / "state.h5";
  const hc::Grid grid(comm, {.cells = {7, 2, 4},
                             .lower = {-1, 0, 0},
                             .periodic = {false, true, false},
                             .z = [](double s) { return s * s; }});
  const hc::Field<float> u(grid, "u",
                           {.location = hc::Location::x_edge, .component_names = {"a", "b"}});
  u.fill(Labels{});
  hc::write_checkpoint(path, u);
  const hc::Field<float> found = hc::read_field<float>(comm, path, "u", 2);
  EXPECT_EQ(wrong_values(found, label_of), 0);
  EXPECT_EQ(found.halo(), hc::Halo(2));
  hc::write_checkpoint(scratch / "again.h5", found);
  EXPECT_EQ(bytes_of(scratch / "again.h5"), bytes_of(path));
  EXPECT_EQ(hc::read_grid(comm, path, ranks).ranks(), ranks);
  EXPECT_ERROR("is 2 x float32 at location x_edge", hc::read_field<double>(grid, path, "u"));
  EXPECT_ERROR("has no field 'v', only 'u'", hc::read_field<float>(comm, path, "v"));
  EXPECT_ERROR("No such file", hc::read_grid(comm, scratch / "none.h5"));
}

}  // namespace
