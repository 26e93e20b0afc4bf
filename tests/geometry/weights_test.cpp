#include "geometry/weights.hpp"

#include <cmath>

#include "support/errors.hpp"
#include "support/property.hpp"

namespace halocart::detail {
namespace {

using testing::ElementsAre;

GridAxis stretched_axis(Index cells, bool periodic = false) {
  return {0, {.cells = {cells, 1, 1}, .periodic = {periodic, false, false}, .x = [](double s) {
                return 0.4 * s + 0.6 * s * s;
              }}};
}

template <class Function>
double interpolated(const GridAxis& axis, bool staggered, double x, Interpolation method,
                    const Function& f) {
  const Weights weights = interpolation_weights(axis, staggered, axis.locate(x).value(), method);
  double sum = 0;
  for (int n = 0; n < weights.count; ++n)
    sum += weights.weight[n] * f(axis.coordinate(staggered, weights.index[n]));
  return sum;
}

std::vector<Index> support(bool periodic, bool staggered, double x, Interpolation method) {
  const GridAxis axis(
      0, {.cells = {8, 1, 1}, .upper = {8, 1, 1}, .periodic = {periodic, false, false}});
  const Weights weights = interpolation_weights(axis, staggered, axis.locate(x).value(), method);
  return {weights.index.begin(), weights.index.begin() + weights.count};
}

TEST(Weights, PolynomialsAreExactUpToTheWallAtTheDegreeThatFits) {
  EXPECT_TRUE(rc::check([] {
    const GridAxis axis = stretched_axis(any_of(1, 9));
    const bool staggered = any_bool();
    const bool cubic = any_bool();
    const auto degree =
        static_cast<double>(std::min<Index>(cubic ? 3 : 1, axis.values(staggered) - 1));
    const auto f = [&](double x) { return std::pow(x + 0.3, degree); };
    const double x = any_of(0, 40) / 40.0;
    RC_ASSERT(std::abs(interpolated(axis, staggered, x,
                                    cubic ? Interpolation::cubic : Interpolation::linear, f) -
                       f(x)) < 1e-13);
  }));
}

TEST(Weights, ConvergeAtSecondAndFourthOrderOnStretchedAxes) {
  const auto f = [](double x) { return std::sin(2 * M_PI * x + 0.7); };
  const auto worst = [&](Index cells, bool periodic, bool staggered, Interpolation method) {
    const GridAxis axis = stretched_axis(cells, periodic);
    double error = 0;
    for (int n = 0; n <= 20'000; ++n)
      error = std::max(error, std::abs(interpolated(axis, staggered, n / 20'000.0, method, f) -
                                       f(n / 20'000.0)));
    return error;
  };
  for (const bool periodic : {false, true}) {
    for (const bool staggered : {false, true}) {
      for (const auto& [method, order] :
           {std::pair{Interpolation::linear, 2}, {Interpolation::cubic, 4}}) {
        EXPECT_NEAR(std::log2(worst(512, periodic, staggered, method) /
                              worst(1024, periodic, staggered, method)),
                    order, 0.15);
      }
    }
  }
}

TEST(Weights, TiesGoToTheLowerIndexAndZerosAreLeftOut) {
  EXPECT_THAT(support(false, false, 3, Interpolation::nearest), ElementsAre(2));
  EXPECT_THAT(support(false, false, 3.2, Interpolation::nearest), ElementsAre(3));
  EXPECT_THAT(support(false, false, 0, Interpolation::nearest), ElementsAre(0));
  EXPECT_THAT(support(true, false, 0, Interpolation::nearest), ElementsAre(-1));
  EXPECT_THAT(support(false, true, 3.5, Interpolation::nearest), ElementsAre(3));
  EXPECT_THAT(support(false, true, 3.6, Interpolation::nearest), ElementsAre(4));
  EXPECT_THAT(support(false, true, 8, Interpolation::nearest), ElementsAre(8));
  EXPECT_THAT(support(false, false, 3.5, Interpolation::cubic), ElementsAre(3));
  EXPECT_THAT(support(false, true, 3, Interpolation::linear), ElementsAre(3));
  EXPECT_THAT(support(false, false, 3, Interpolation::cubic), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(support(false, false, 8, Interpolation::cubic), ElementsAre(4, 5, 6, 7));
}

}  // namespace
}  // namespace halocart::detail
