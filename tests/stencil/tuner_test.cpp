#include <cmath>
#include <functional>

#include "stencil/plans.hpp"
#include "support/property.hpp"

namespace halocart::detail {
namespace {

/// A machine on which a plan takes `cost(plan)`, give or take `noise`. It also slows down and
/// speeds up by half, and now and then stalls.
struct FakeMachine {
  /// Returns the seconds that the sweeps would have taken without noise.
  double sweep(Tuner<SweepPlan>& tuner, int count) {
    double seconds = 0;
    for (int n = 0; n < count; ++n) {
      tuner.count_rounds(1);
      for (int slab = 0; slab < 8; ++slab) {
        const auto work = [&](const SweepPlan& plan) {
          const double amount = 10 + slab % 2;
          const double stall = random() % 50 == 0 ? 5 : 1;
          now += amount * cost(plan) * stall * (1 + 0.5 * std::sin(++slabs / 200)) *
                 std::exp(noise * std::normal_distribution()(random));
          seconds += cost(plan) / 8;
          return amount;
        };
        tuner.run(
            work, [](const SweepPlan& plan) { return plans_near(plan, 384, true); },
            [&] { return now; });
      }
    }
    return seconds;
  }

  std::function<double(const SweepPlan&)> cost;
  double noise;
  std::mt19937 random;
  double now = 0;
  double slabs = 0;
};

/// The best plan has 64 rows, streams, and fetches the next row.
double hilly(const SweepPlan& plan) {
  return (1 + 0.2 * std::abs(std::log2(static_cast<double>(plan.rows) / 64))) *
         (plan.streams ? 1 : 1.3) * (plan.fetching == Fetching::next_row ? 1 : 1.2);
}

TEST(Tuner, ClimbsFromABadPlanThroughNoise) {
  int good = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    FakeMachine machine{hilly, 0.05, std::mt19937(seed)};
    Tuner tuner(SweepPlan{2});
    machine.sweep(tuner, 60);
    EXPECT_FALSE(tuner.on_trial());
    good += hilly(tuner.best()) < 1.1 ? 1 : 0;
  }
  EXPECT_GE(good, 180);
}

TEST(Tuner, KeepsItsPlanUnlessAnotherIsFivePercentFaster) {
  const SweepPlan first{32, true, Fetching::next_row};
  for (const double other : {0.97, 0.92}) {
    FakeMachine machine{
        [&](const SweepPlan& plan) { return plan == first ? 1 : other; }, 0.002, {}};
    Tuner tuner(first);
    machine.sweep(tuner, 60);
    EXPECT_EQ(tuner.best() == first, other == 0.97);
  }
}

TEST(Tuner, CostsLessThanTwoSweepsWhereItsPlanIsGood) {
  FakeMachine machine{hilly, 0.05, {}};
  Tuner tuner(SweepPlan{64, true, Fetching::next_row});
  EXPECT_LT(machine.sweep(tuner, 999), 999 + 2);
}

TEST(Tuner, LooksAgainAtRoundsThatGrowTenfold) {
  double with_streams = 0.5;
  FakeMachine machine{
      [&](const SweepPlan& plan) { return plan.streams ? with_streams : 1; }, 0.01, {}};
  Tuner tuner(SweepPlan{});
  machine.sweep(tuner, 100);
  for (const int rounds : {890, 8890}) {
    const bool streamed = with_streams < 1;
    with_streams = 1 / with_streams;
    machine.sweep(tuner, rounds);
    EXPECT_EQ(tuner.best().streams, streamed);
    machine.sweep(tuner, 110);
    EXPECT_NE(tuner.best().streams, streamed);
  }
}

TEST(Tuner, TriesOnlyPlansThatCanRun) {
  EXPECT_TRUE(rc::check([] {
    const Index rows = any_of(1, 600);
    const SweepPlan sweep{any_of(1, 600), false, static_cast<Fetching>(any_of(0, 2))};
    const Candidates sweeps = plans_near(sweep, rows, false);
    RC_ASSERT(sweeps.all().front() == sweep);
    for (const SweepPlan& plan : sweeps.all()) RC_ASSERT(plan.rows >= 1 && !plan.streams);

    const Index deepest = any_of(1, 16);
    const PassPlan pass{any_of<Index>(0, deepest), any_of(1, 600)};
    const Candidates passes =
        plans_near(pass, rows, any_of(1, 2), deepest, [](Index) { return Index{7}; });
    RC_ASSERT(passes.all().size() > 1U);
    for (const PassPlan& plan : passes.all())
      RC_ASSERT(plan.depth == 0 || (plan.depth <= deepest && plan.rows >= 1));
  }));
}

}  // namespace
}  // namespace halocart::detail
