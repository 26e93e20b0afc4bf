#include "field/halo_update.hpp"
#include "support/counters.hpp"
#include "support/mpi_test.hpp"

namespace {

using Field = hc::Field<double>;
using Numbers = std::span<const double>;

struct Add {
  KOKKOS_INLINE_FUNCTION void operator()(hc::Out<double> u, double amount) const { u() += amount; }
};

/// Moves the field up by a cell along y and z.
template <class T>
struct Move {
  KOKKOS_INLINE_FUNCTION void operator()(hc::In<T> u, hc::Out<T> out) const {
    out() = u(0, -1, -1);
  }
};

/// A periodic grid on which four rounds share a pass.
hc::Grid tiled_grid(MPI_Comm comm, Ranks ranks) {
  hc::Grid grid(comm, {.cells = {4, 16, 32}, .periodic = {true, true, true}, .ranks = ranks});
  hc::detail::state_of(grid).thresholds.time_tile = {4, 3};
  return grid;
}

void expect_tiles(const hc::Grid& grid, bool wanted = true) {
  EXPECT_EQ(hc::detail::state_of(grid).passes > 0, wanted && !hc::detail::fields_on_device());
}

double one(std::int64_t /*round*/) { return 1; }

MPI_TEST(Program, AsksBeforeAWindowAndDeliversAfterIt, {1, 1, 1}, {1, 1, 2}) {
  const hc::Grid grid = tiled_grid(comm, ranks);
  const Field u(grid, "u");
  double latest = 1;
  hc::Program step(grid);
  step.apply("add", hc::update(u), hc::per_round([&](std::int64_t) { return latest; }), Add{});
  step.sample(hc::Probes(grid, {{0.5, 0.5, 0.5}}), u,
              [&](std::int64_t, Numbers values) { latest = values[0]; });
  step.run(64 + 64 + 2);
  EXPECT_EQ(latest, 64 + 64 * 64 + 2 * (64 + 64 * 64));
  expect_tiles(grid);
}

MPI_TEST(Program, ACallSeesItsRoundAndSteersTheNext, {1, 1, 2}) {
  const hc::Grid grid = tiled_grid(comm, ranks);
  const Field u(grid, "u");
  double amount = 1;
  hc::Program step(grid);
  step.apply("add", hc::update(u), hc::per_round([&](std::int64_t) { return amount; }), Add{});
  step.call([&](std::int64_t) { amount = hc::max(u); }, hc::every(5, 4));
  step.run(15);
  EXPECT_EQ(hc::min(u), 5 + 5 * 5 + 5 * 30);
}

MPI_TEST(Program, ACallbackOutsideItsRoundMayDoOnlyWhatIsTheSameInEveryRound, {1, 1, 2}) {
  const hc::Grid grid = tiled_grid(comm, ranks);
  const Field u(grid, "u");
  const Field other = u.like("other");
  const hc::Probes probes(grid, {{0.5, 0.5, 0.5}});
  hc::Program inner(grid);
  inner.apply("add", hc::update(other), hc::per_round(one), Add{});
  hc::Program rival(grid);
  rival.swap_values(u, other);
  const Field constant = u.like("constant");
  hc::Program step(grid);
  step.apply("add", hc::update(u), hc::per_round(one), Add{});
  step.sample(probes, {u, constant}, [&](std::int64_t, Numbers) {
    const char* const words = "the wrong round";
    EXPECT_ERROR(words, hc::max(u));
    EXPECT_ERROR(words, hc::dot(u, other));
    EXPECT_ERROR(words, u.fill(0));
    EXPECT_ERROR(words, u.modify());
    EXPECT_ERROR(words, hc::swap_values(u, other));
    EXPECT_ERROR(words, probes.inject(u, std::vector{1.0}));
    EXPECT_ERROR(words, hc::write_checkpoint("never.h5", u, {}));
    EXPECT_ERROR(words, hc::gather(u));
    EXPECT_ERROR(words, rival.run(1));
    EXPECT_ERROR("fill on 'constant'", constant.fill(1));
    EXPECT_EQ(hc::max(constant), 0);
    inner.run(1);
  });
  step.run(3);
  EXPECT_EQ(hc::max(u), 3);
  EXPECT_EQ(hc::max(other), 3);
}

MPI_TEST(Program, CountsItsRoundsOnFromRunToRun, {1, 1, 1}) {
  std::vector<std::int64_t> rounds;
  hc::Program step(tiled_grid(comm, ranks));
  step.call([&](std::int64_t n) { rounds.push_back(n); }, hc::every(3));
  step.run(4);
  step.run(0);
  step.run(3);
  step.run(2, 98);
  step.run(3);
  EXPECT_THAT(rounds, testing::ElementsAre(0, 3, 6, 99, 102));
}

void add_temporaries(hc::Program& step, const hc::Grid& grid, std::int64_t& count) {
  const Field u(grid, "u");
  const hc::Point amounts{1, 2, 4};
  step.reduce(
      std::string("a label that is too long to lie within a string"), hc::update(u),
      hc::per_round(
          [=](std::int64_t) { return Kokkos::Array<double, 3>{{amounts[0], 0, amounts[2]}}; }),
      hc::sum_into(count),
      KOKKOS_LAMBDA(hc::Out<double> value, Kokkos::Array<double, 3> add,
                    hc::Out<std::int64_t> term) {
        value() += add[0] + add[2];
        term() = static_cast<std::int64_t>(value());
      });
}

MPI_TEST(Program, KeepsItsFieldsAndKernelsAlive, {1, 2, 1}) {
  const hc::Grid grid = tiled_grid(comm, ranks);
  std::int64_t count = 0;
  hc::Program step(grid);
  add_temporaries(step, grid, count);
  hc::Program moved = std::move(step);
  moved.run(9);
  EXPECT_EQ(count, 9 * 5 * 4 * 16 * 32);
}

MPI_TEST(Program, InjectsAndSamplesComplexNumbersAsPairs, {1, 1, 2}) {
  using Complex = Kokkos::complex<float>;
  const hc::Grid grid = tiled_grid(comm, ranks);
  const hc::Field<Complex> u(grid, "u");
  const hc::Field<Complex> next = u.like("next");
  const auto at_cell = [&](double j, double k) {
    return hc::Probes(grid, {{0.125, (j + 0.5) / 16, (k + 0.5) / 32}});
  };
  std::vector<double> seen;
  hc::Program step(grid);
  step.inject(at_cell(2, 10), u, [](std::int64_t n, std::span<double> amounts) {
    amounts[0] = static_cast<double>(n);
    amounts[1] = -1;
  });
  step.apply("move", hc::read(u, hc::box(1)), hc::write(next), Move<Complex>{});
  step.swap_values(u, next);
  step.sample(at_cell(11, 19), u,
              [&](std::int64_t, Numbers values) { seen.assign(values.begin(), values.end()); });
  step.run(12);
  EXPECT_THAT(seen, testing::ElementsAre(3, -1));
  expect_tiles(grid);
}

MPI_TEST(Program, RefusesAWrongStageWhenItIsAddedAndGoesOnWithoutIt, {1, 1, 2}) {
  const hc::Grid grid = tiled_grid(comm, ranks);
  const Field u(grid, "u");
  const Field wide(grid, "wide", {.halo = 2});
  const Field stranger(tiled_grid(comm, ranks), "stranger");
  const hc::Probes cubic(grid, {{0.5, 0.5, 0.5}}, {.interpolation = hc::Interpolation::cubic});
  const auto nothing = [](auto...) {};
  const Move<double> move;
  hc::Program step(grid);
  EXPECT_ERROR("its halo there is 1",
               step.apply("a", hc::read(u, hc::box(2)), hc::write(wide), move));
  EXPECT_ERROR("with offsets while writing",
               step.apply("a", hc::read(u, hc::box(1)), hc::write(u), move));
  EXPECT_ERROR("is not within field", step.apply("a", {{0, 0, 0}, {5, 1, 1}},
                                                 hc::read(u, hc::box(1)), hc::write(wide), move));
  EXPECT_ERROR("'stranger' is not on the grid", step.swap_values(u, stranger));
  EXPECT_ERROR("the same type, halo", step.swap_values(u, wide));
  EXPECT_ERROR("cubic probes need a halo of 2", step.sample(cubic, u, nothing));
  EXPECT_ERROR("at least one field", step.sample(cubic, std::vector<hc::AnyField>(), nothing));
  EXPECT_ERROR("holds integers", step.inject(cubic, hc::Field<int>(grid, "mask"), nothing));
  EXPECT_ERROR("of its precision", step.inject(cubic, u, hc::Field<float>(grid, "scale"), nothing));
  EXPECT_ERROR("every(0, 0) needs", step.call(nothing, hc::every(0)));
  EXPECT_ERROR("every(3, 3) needs", step.call(nothing, hc::every(3, 3)));
  EXPECT_ERROR("needs a function", step.call({}));
  EXPECT_ERROR("cannot run -1 rounds", step.run(-1));
  step.apply("add", hc::update(u), hc::per_round(one), Add{});
  step.run(7);
  EXPECT_EQ(hc::max(u), 7);
  step.call([&](std::int64_t) { step.run(1); });
  EXPECT_ERROR("own callback cannot run it", step.run(1));
}

MPI_TEST(Program, NamesASlipInAKernelsFirstRoundOnEveryRank, {1, 1, 2}) {
  const hc::Grid grid = tiled_grid(comm, ranks);
  const Field u(grid, "u");
  hc::Program step(grid);
  step.apply("add", hc::update(u), hc::per_round(one), Add{});
  step.apply("move", hc::read(u, hc::star(1)), hc::write(u.like("next")), Move<double>{},
             hc::every(10, 9));
  EXPECT_ERROR("'move' reads 'u' at offset (0, -1, -1)", step.run(20));
}

void add_through_a_view(hc::Program& step, const Field& u) {
  const Kokkos::View<double*, hc::MemorySpace> shared("shared", 1);
  step.apply(
      "note", {{3, 15, 31}, {4, 16, 32}}, hc::update(u),
      KOKKOS_LAMBDA(hc::Out<double> value) { shared(0) = value(); });
  step.apply(
      "use", hc::update(u), KOKKOS_LAMBDA(hc::Out<double> value) { value() += 1 + shared(0); });
}

MPI_TEST(Program, KeepsKernelsInOrderThatShareAView, {1, 1, 1}) {
  const hc::Grid grid = tiled_grid(comm, ranks);
  const Field u(grid, "u");
  hc::Program step(grid);
  add_through_a_view(step, u);
  step.run(10);
  EXPECT_EQ(wrong_values(u, [](Index, Index, Index, int) { return 1023; }), 0);
  expect_tiles(grid, false);
}

void ignore_round(std::int64_t /*round*/) {}

void add_small_numbers(hc::Program& step, const Field& u, double& total) {
  const double factor = hc::max(u) + 1;
  const Kokkos::Array<int, 2> counts{{1, 1 << 20}};  // the sanitizers map lower addresses
  step.reduce(
      "numbers", hc::update(u), hc::sum_into(total),
      KOKKOS_LAMBDA(hc::Out<double> value, hc::Out<double> term) {
        term() = value() += factor * (counts[0] + (counts[1] > 0 ? 2 : 0));
      },
      ignore_round);
}

MPI_TEST(Program, TilesAKernelWhoseNumbersOnlyLookLikeAnAddress, {1, 1, 1}) {
  const hc::Grid grid = tiled_grid(comm, ranks);
  double total = 0;
  hc::Program step(grid);
  add_small_numbers(step, Field(grid, "u"), total);
  step.run(10);
  EXPECT_EQ(total, 30 * 4 * 16 * 32);
  expect_tiles(grid);
}

MPI_TEST(Program, RefusesChangesThatWouldMissTheirRound, {1, 1, 2}) {
  const hc::Grid grid(comm, {.cells = {4, 4, 4}, .ranks = ranks});
  Field u(grid, "u");
  Field v(grid, "v");
  const hc::Probes source(grid, {{0.5, 0.5, 0.5}});
  std::function<void()> change = [&] { source.move_to({{0.1, 0.1, 0.1}}); };
  hc::Program step(grid);
  step.inject(source, u, [&](std::int64_t, std::span<double>) { change(); });
  step.swap_values(u, v);
  EXPECT_ERROR("move_to in this callback", step.run(3));
  EXPECT_ERROR("call run(count, first)", step.run(3));
  change = [&] { u.set_boundary(hc::dirichlet(1.0)); };
  EXPECT_ERROR("set_boundary on 'u' in this callback", step.run(3, 0));

  step.call(ignore_round);
  step.call([allowed = std::exchange(change, [] {})](std::int64_t) { allowed(); });
  EXPECT_EQ(error_of([&] { step.run(3, 0); }), "(no error)");
  std::swap(u, v);
  EXPECT_ERROR("the handles of 'u' and 'v' were swapped", step.run(1));
}

MPI_TEST(Program, AllocatesInItsFirstRunsOnly, {1, 1, 2}) {
  if (steps_allocate()) GTEST_SKIP() << "the checks allocate, or Kokkos does";
  const hc::Grid grid = tiled_grid(comm, ranks);
  const Field u(grid, "u");
  const Field next = u.like("next");
  const hc::Probes probes(grid, {{0.5, 0.5, 0.5}, {0.1, 0.4, 0.3}});
  hc::Program step(grid);
  step.apply("move", hc::read(u, hc::box(1)), hc::write(next), Move<double>{});
  step.apply("add", hc::update(next), hc::per_round(one), Add{});
  step.swap_values(u, next);
  step.inject(probes, u, [](std::int64_t, std::span<double> amounts) { amounts[0] = 1; });
  step.sample(probes, u, [](std::int64_t, Numbers) {});
  step.run(256);
  EXPECT_EQ(Counters::during([&] { step.run(64); }).allocations, 0);
}

MPI_TEST(Program, PrefersSeveralRoundsOnlyWhereTilesPay, {1, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {32, 64, 64}});
  hc::detail::Thresholds& thresholds = hc::detail::state_of(grid).thresholds;
  thresholds.tile_bytes = 200'000;
  thresholds.most_threads = 1;
  const Field u(grid, "u");
  const Field next = u.like("next");
  hc::Program step(grid);
  step.apply("move", hc::read(u, hc::box(1)), hc::write(next), Move<double>{});
  step.swap_values(u, next);
  thresholds.cache_bytes = Index{1} << 30U;
  EXPECT_EQ(step.preferred_rounds(), 1);
  thresholds.cache_bytes = 500'000;
  EXPECT_EQ(step.preferred_rounds() >= 4, !hc::detail::fields_on_device());
  step.run(20);
  expect_tiles(grid);
}

MPI_TEST(Program, TwoExchangesCanBeUnderWayAtOnce, {1, 2, 2}) {
  const hc::Grid grid = tiled_grid(comm, ranks);
  const std::array fields{Field(grid, "a"), Field(grid, "b", {.halo = 2})};
  hc::detail::GridState& state = hc::detail::state_of(grid);
  std::array updates{hc::detail::HaloUpdate(state), hc::detail::HaloUpdate(state)};
  for (int n = 0; n < 2; ++n) {
    fields.at(n).fill(Labels{});
    hc::detail::FieldState& field = hc::detail::state_of(fields.at(n));
    updates.at(n).need(field, field.whole_halo());
    updates.at(n).start();
  }
  updates[1].finish();
  updates[0].finish();
  for (const Field& field : fields) {
    const Field moved = field.like("moved");
    hc::apply("move", hc::read(field, hc::box(1)), hc::write(moved), Move<double>{});
    EXPECT_EQ(wrong_values(moved, [](Index i, Index j, Index k,
                                     int) { return label_of(i, (j + 15) % 16, (k + 31) % 32); }),
              0);
  }
  EXPECT_EQ(state.exchanges, 2);
}

}  // namespace
