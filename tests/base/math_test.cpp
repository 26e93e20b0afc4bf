// hc::math against the C library in long double.

#include <algorithm>
#include <cmath>
#include <random>

#include <gtest/gtest.h>

#include <halocart/math.hpp>

namespace {

namespace math = halocart::math;

template <class T>
struct Math : testing::Test {
  using Limits = std::numeric_limits<T>;

  static std::vector<T> special_numbers() {
    std::vector<T> numbers{Limits::quiet_NaN()};
    for (const T size :
         {T{0}, Limits::denorm_min(), Limits::min(), T{1} / 2, T{1}, T{2}, T{5} / 2, T{3}, T{89},
          T{710}, T{745}, T{0x1p23F} + 1, Limits::max(), Limits::infinity()})
      for (const T number : {size, -size}) numbers.push_back(number);
    return numbers;
  }

  /// In turn: near 0, near 1, where exp is finite, and of any size.
  T any_number() {
    const double unit = std::uniform_real_distribution<double>(-1, 1)(random);
    const int least = Limits::min_exponent - Limits::digits;
    switch (random() % 4) {
      case 0:
        return static_cast<T>(4 * unit);
      case 1:
        return static_cast<T>(1 + std::ldexp(unit, -static_cast<int>(random() % 30)));
      case 2:
        return static_cast<T>(0.7 * least * unit);
      default:
        return static_cast<T>(std::ldexp(
            unit, std::uniform_int_distribution(least, Limits::max_exponent - 1)(random)));
    }
  }

  /// In units of the last place. A wrong sign, infinity or NaN is infinitely wrong.
  static double error_of(T got, long double exact) {
    const auto rounded = static_cast<T>(exact);
    if (std::isnan(got) && std::isnan(exact)) return 0;
    if (std::signbit(got) != std::signbit(exact)) return INFINITY;
    if (!std::isfinite(got) || !std::isfinite(rounded)) return got == rounded ? 0 : INFINITY;
    const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1);
    return static_cast<double>(std::ldexp(std::abs(got - exact), Limits::digits - 1 - exponent));
  }

  /// `most` is the error that the manual states for a double. For a float it is 1.
  void expect_near(const char* name, double most, T (*ours)(T, T),
                   long double (*exact)(long double, long double)) {
    std::vector<std::pair<T, T>> arguments;
    for (const T x : special_numbers()) {
      for (const T y : special_numbers()) arguments.emplace_back(x, y);
    }
    while (arguments.size() < 50'000) {
      const T x = any_number();
      arguments.emplace_back(x, any_number());
    }
    const auto error = [&](auto at) {
      return error_of(ours(at.first, at.second), exact(at.first, at.second));
    };
    const auto worst = std::ranges::max(arguments, {}, error);
    EXPECT_LE(error(worst), sizeof(T) == 4 ? 1 : most)
        << name << " at " << std::hexfloat << worst.first << ", " << worst.second;
  }

  std::mt19937_64 random{18};
};

using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(Math, Reals);

long double within_limit(long double angle) { return std::abs(angle) > 1e9L ? NAN : angle; }

#define EXPECT_FUNCTION(name, most, argument)                            \
  this->expect_near(                                                     \
      #name, most, [](TypeParam x, TypeParam) { return math::name(x); }, \
      [](long double x, long double) { return std::name(argument); })

TYPED_TEST(Math, IsWithinTheErrorsThatTheManualStates) {
  EXPECT_FUNCTION(exp, 2, x);
  EXPECT_FUNCTION(log, 2, x);
  EXPECT_FUNCTION(cbrt, 2, x);
  EXPECT_FUNCTION(expm1, 3, x);
  EXPECT_FUNCTION(log1p, 3, x);
  EXPECT_FUNCTION(sin, 3, within_limit(x));
  EXPECT_FUNCTION(cos, 3, within_limit(x));
  EXPECT_FUNCTION(tan, 4, within_limit(x));
  EXPECT_FUNCTION(asin, 4, x);
  EXPECT_FUNCTION(acos, 4, x);
  EXPECT_FUNCTION(atan, 3, x);
  EXPECT_FUNCTION(sinh, 4, x);
  EXPECT_FUNCTION(cosh, 3, x);
  EXPECT_FUNCTION(tanh, 4, x);
  this->expect_near("pow", 2, math::pow, std::pow);
  this->expect_near("atan2", 3, math::atan2, std::atan2);
}

TEST(MathOfDoubles, KeepsItsDigitsNearTheZerosOfLargeAngles) {
  for (long turns = 1; turns < 300'000'000; turns += 1 + turns / 100) {
    const double angle = static_cast<double>(turns) * std::numbers::pi;
    ASSERT_LE(Math<double>::error_of(math::sin(angle), std::sin(static_cast<long double>(angle))),
              3)
        << turns;
  }
}

TEST(MathOfDoubles, GivesProductsForWholeExponents) {
  EXPECT_EQ(math::pow(1.1, 2), 1.1 * 1.1);
  EXPECT_EQ(math::pow(-3, 5U), -243);
  EXPECT_EQ(math::pow(2.0F, -3), 0.125F);
  EXPECT_EQ(math::pow(0.0, 0), 1);
  EXPECT_EQ(math::pow(-2, 15), -32768);
  EXPECT_EQ(math::pow(2, -1074), std::numeric_limits<double>::denorm_min());
}

TEST(MathOfDoubles, TakesNumbersOfMixedTypes) {
  static_assert(std::same_as<decltype(math::max(1.0F, 0)), float>);
  static_assert(std::same_as<decltype(math::min(1.0F, 0.5)), double>);
  static_assert(std::same_as<decltype(math::sqrt(4)), double>);
  static_assert(std::same_as<decltype(math::abs(-4)), int>);
  EXPECT_EQ(math::min(3, 0.5, 2.0F), 0.5);
  EXPECT_EQ(math::max(3, 7, -2), 7);
  EXPECT_EQ(math::clamp(1.5, 0, 1), 1);
  EXPECT_TRUE(std::isnan(math::clamp(NAN, 0, 1)));
  EXPECT_EQ(math::abs(-4), 4);
  EXPECT_EQ(math::round(-2.5), -3);
}

TEST(MathOfDoubles, FlushesOnlyWhatIsTiny) {
  EXPECT_EQ(math::flush(-1e-300), 0);
  EXPECT_EQ(math::flush(-1e-290), -1e-290);
  EXPECT_EQ(math::flush(1e-32F), 0);
  EXPECT_EQ(math::flush(1e-32F, 1e-35F), 1e-32F);
  EXPECT_TRUE(std::isnan(math::flush(NAN)));
}

}  // namespace
