// No plan, and no choice of a tuner, changes a bit.

#include "stencil/plans.hpp"

#include <random>

#include "grid/grid_state.hpp"
#include "support/mpi_test.hpp"

namespace {

using hc::detail::Fetching;
using hc::detail::SweepPlan;

template <class T>
struct Blend {
  KOKKOS_INLINE_FUNCTION void operator()(hc::In<T> u, hc::In<std::uint8_t> mask,
                                         hc::Out<T> out) const {
    for (int c = 0; c < components; ++c) {
      const hc::In<T> other = u[components - 1 - c];
      const T around = other(-1, 0, 0) + other(1, 0, 0) + other(0, -1, 0) + other(0, 0, 1);
      out[c]() = mask() != 0 ? u[c]() : T(0.3) * u[c]() + T(0.17) * around;
    }
  }

  int components;
};

/// Fields that count as too large for the cache, and a step on them.
template <class T>
struct Blending {
  Blending(MPI_Comm comm, const hc::GridOptions& options, int components)
      : grid(comm, options),
        u(grid, "u", {.components = components}),
        next(u.like("next")),
        mask(grid, "mask"),
        kernel{components} {
    state().thresholds.cache_bytes = 0;
    u.fill(Noise{});
    mask.fill_from_host([](hc::Position p) { return noise_at(p.i, p.j, p.k) > 0.5 ? 1 : 0; });
  }

  void take_steps(int count) const {
    for (int n = 0; n < count; ++n) {
      hc::apply("blend", hc::read(u, hc::star(1)), hc::read(mask), hc::write(next), kernel);
      hc::swap_values(u, next);
    }
  }
  void follow(const SweepPlan& plan) const {
    state().thresholds.tunes = false;
    state().template workspace<hc::detail::FirstPlan>().of_sweeps = plan;
  }
  [[nodiscard]] hc::detail::GridState& state() const { return hc::detail::state_of(grid); }

  hc::Grid grid;
  hc::Field<T> u, next;
  hc::Field<std::uint8_t> mask;
  Blend<T> kernel;
};

/// Each rank goes through all kinds of plan, in an order of its own.
template <class T>
void expect_every_plan_alike(MPI_Comm comm, Ranks ranks, int components, std::mt19937& random) {
  const auto from = [&](Index least, Index most) {
    return std::uniform_int_distribution(least, most)(random);
  };
  const hc::GridOptions options{.cells = {from(130, 200), from(4, 9), from(3, 5)},
                                .periodic = {from(0, 1) == 1, from(0, 1) == 1, from(0, 1) == 1},
                                .ranks = ranks};
  const Blending<T> plain(comm, options, components);
  const Blending<T> planned(comm, options, components);
  plain.follow({});
  std::vector<SweepPlan> plans{{}};  // the first call is guarded, whatever its plan
  for (const Index rows : {1, 3, 64}) {
    for (const bool streams : {false, true}) {
      for (const Fetching fetching : {Fetching::nothing, Fetching::own_row, Fetching::next_row})
        plans.push_back({rows, streams, fetching});
    }
  }
  std::shuffle(plans.begin() + 1, plans.end(), std::mt19937(plain.grid.rank()));
  for (const SweepPlan& plan : plans) {
    planned.follow(plan);
    planned.take_steps(1);
  }
  plain.take_steps(static_cast<int>(plans.size()));
  EXPECT_TRUE(all_same_bits(all_values(planned.u), all_values(plain.u))) << components;
  EXPECT_EQ(planned.state().exchanges, plain.state().exchanges);
}

MPI_TEST(Plans, AllGiveTheSameBytes, {1, 1, 1}, {2, 1, 1}, {1, 2, 2}) {
  std::mt19937 random(ranks[0] + 10 * ranks[1]);
  for (const int components : {1, 19, 33})
    expect_every_plan_alike<double>(comm, ranks, components, random);
  for (const int components : {5, 32})
    expect_every_plan_alike<float>(comm, ranks, components, random);
}

MPI_TEST(Plans, TrialsLeaveTheBytesAsTheyAre, {1, 1, 1}, {1, 2, 2}) {
  const hc::GridOptions options{
      .cells = {70, 12, 52}, .periodic = {true, false, true}, .ranks = ranks};
  const Blending<double> plain(comm, options, 1);
  const Blending<double> tuned(comm, options, 1);
  plain.follow({});
  tuned.take_steps(10);
  hc::advance("blend", 90, tuned.u, tuned.next, hc::star(1), hc::read(tuned.mask), tuned.kernel);
  plain.take_steps(100);
  EXPECT_TRUE(all_same_bits(all_values(tuned.u), all_values(plain.u)));
  EXPECT_EQ(tuned.state().passes > 0, !hc::detail::fields_on_device());
}

constexpr int function_count = 8;

template <class T>
struct Functions {
  KOKKOS_FORCEINLINE_FUNCTION static Kokkos::Array<T, function_count> of(T x) {
    namespace math = hc::math;
    return {{math::exp(30 * x), math::log(1 + x * x), math::sin(100 * x), math::cos(x),
             math::tanh(3 * x), math::pow(math::abs(x), T(1.4)), math::atan2(x, T(0.3)),
             math::cbrt(x)}};
  }
  KOKKOS_INLINE_FUNCTION void operator()(hc::In<T> x, hc::Out<T> out) const {
    const Kokkos::Array<T, function_count> values = of(x());
    for (int c = 0; c < function_count; ++c) out[c]() = values[c];
  }
};

template <class T>
void expect_the_bits_of_single_calls(const hc::Grid& grid) {
  const hc::Field<T> x(grid, "x");
  const hc::Field<T> values(grid, "values", {.components = function_count});
  x.fill(Noise{});
  hc::apply("functions", hc::read(x), hc::write(values), Functions<T>{});
  const auto expected = [](Index i, Index j, Index k, int c) {
    const volatile T one = static_cast<T>(noise_at(i, j, k));
    return Functions<T>::of(one)[c];
  };
  EXPECT_EQ(wrong_values(values, expected), 0);
}

MPI_TEST(Plans, MathsHasTheSameBitsInAVectorLoopAndItsRemainder, {1, 1, 1}, {3, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {109, 5, 3}, .ranks = ranks});
  hc::detail::state_of(grid).checking = hc::detail::Checking::samples;
  expect_the_bits_of_single_calls<double>(grid);
  expect_the_bits_of_single_calls<float>(grid);
}

}  // namespace
