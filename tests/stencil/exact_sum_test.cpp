#include "stencil/exact_sum.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "support/bits.hpp"
#include "support/property.hpp"

namespace halocart::detail {
namespace {

using Limits = std::numeric_limits<double>;

/// Also expects both ways of adding to agree.
double sum_of(std::vector<double> terms) {
  ExactSum one_by_one;
  for (const double term : terms) one_by_one.add(term);
  ExactSum together;
  together.add_all(terms);
  const double sum = together.rounded();
  EXPECT_TRUE(same_bits(sum, one_by_one.rounded()) ||
              (std::isnan(sum) && std::isnan(one_by_one.rounded())));
  return sum;
}

TEST(ExactSum, RoundsTwoTermsAsTheHardwareDoesAmongAnyThatCancel) {
  EXPECT_TRUE(rc::check([] {
    std::mt19937_64 generator(any_of(0, 1'000'000));
    const int centre = any_of(-1090, 1020);
    const int spread = any_of(0, 1) * 200 + any_of(0, 60);
    const auto draw = [&] {
      const int exponent = std::min(centre - static_cast<int>(generator() % (spread + 1)), 1023);
      return std::ldexp(std::uniform_real_distribution<double>(-1, 1)(generator), exponent);
    };
    std::vector<double> terms{draw(), draw()};
    const double expected = terms[0] + terms[1];
    for (int n = any_of(0, 1500); n > 0; --n) {
      const double term = draw();
      terms.insert(terms.end(), {term, -term});
    }
    std::ranges::shuffle(terms, generator);
    RC_ASSERT(sum_of(terms) == expected);
  }));
}

TEST(ExactSum, TakesTermsThatAreUnlikeTheOnesBefore) {
  for (const double odd : {3.0, 17.0, -64.0, 1e300, 0x1.8p-98, 0x1p-1060, -Limits::infinity()}) {
    ExactSum sum;
    sum.add_all(std::vector{1.0, -1.0});
    sum.add_all(std::vector{1.0, odd, -0.0, -1.0});
    EXPECT_EQ(sum.rounded(), odd);
  }
}

TEST(ExactSum, RoundsOnceWithTiesToEven) {
  EXPECT_EQ(sum_of({1, 0x1p-53}), 1);
  EXPECT_EQ(sum_of({1, 0x1p-53, 0x1p-900}), 1 + 0x1p-52);
  EXPECT_EQ(sum_of({-1 - 0x1p-52, -0x1p-53}), -1 - 0x1p-51);
  EXPECT_EQ(sum_of(std::vector(4096, 2 - 0x1p-52)), 4096 * (2 - 0x1p-52));
  EXPECT_EQ(sum_of({}), 0);
}

TEST(ExactSum, HandlesTheEndsOfTheRange) {
  EXPECT_EQ(sum_of({Limits::max(), Limits::max(), -Limits::max()}), Limits::max());
  EXPECT_EQ(sum_of({Limits::max(), Limits::max()}), Limits::infinity());
  EXPECT_EQ(sum_of({1e300, Limits::denorm_min(), -1e300}), Limits::denorm_min());
  EXPECT_EQ(sum_of({1, -Limits::infinity()}), -Limits::infinity());
  EXPECT_TRUE(std::isnan(sum_of({Limits::infinity(), -Limits::infinity()})));
  EXPECT_TRUE(std::isnan(sum_of({1, Limits::quiet_NaN()})));
}

}  // namespace
}  // namespace halocart::detail
