#pragma once

// Finite differences of any order, on evenly spaced values.

#include <array>
#include <concepts>

#include <halocart/base/error.hpp>
#include <halocart/stencil/accessors.hpp>

namespace halocart {

/// The weights of the values at the offsets `First` to `Last` that give a derivative at the offset
/// `at`, for a spacing of 1. They are exact for polynomials of degree `Last - First`, and the
/// derivative 0 interpolates. Throws Error where the values are too few for the derivative.
template <int First, int Last>
  requires(First <= Last && Last - First <= 32)
constexpr std::array<double, Last - First + 1> difference_weights(int derivative, double at = 0) {
  constexpr int count = Last - First + 1;
  if (derivative < 0 || derivative >= count)
    throw Error("a finite difference needs a derivative from 0 to below its number of values");
  std::array<double, count> weights{};
  for (int n = First; n <= Last; ++n) {
    // The numerator of the value's Lagrange polynomial, in powers of the distance from `at`. For
    // the usual stencils every step but the last division is exact.
    std::array<double, count> powers{1};
    double denominator = 1;
    for (int m = First; m <= Last; ++m) {
      if (m == n) continue;
      for (int p = count - 1; p >= 0; --p)
        powers[p] = powers[p] * (at - m) + (p > 0 ? powers[p - 1] : 0);
      denominator *= n - m;
    }
    double numerator = powers[derivative];
    for (int factor = 2; factor <= derivative; ++factor) numerator *= factor;
    weights[n - First] = numerator / denominator;
  }
  return weights;
}

/// Such a difference for a kernel to capture: `Difference<-2, 2>(1, dx)` is the first derivative to
/// fourth order. `T` is the type of its weights.
template <int First, int Last, class T = double>
class Difference {
 public:
  Difference(int derivative, double spacing, double at = 0) {
    double scale = 1;
    for (int n = 0; n < derivative; ++n) scale *= spacing;
    const auto weights = difference_weights<First, Last>(derivative, at);
    for (int n = 0; n <= Last - First; ++n) weights_[n] = static_cast<T>(weights[n] / scale);
  }
  /// The derivative comes first.
  template <std::floating_point Spacing>
  Difference(Spacing, double, double = 0) = delete;

  /// Reads `f` within the shape `along(axis, First, Last)`.
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION Value operator()(const In<Value>& f, AnyAxis axis) const {
    Value sum = f.along(axis, First) * weights_[0];
    for (int n = First + 1; n <= Last; ++n) sum += f.along(axis, n) * weights_[n - First];
    return sum;
  }

 private:
  Kokkos::Array<T, Last - First + 1> weights_{};
};

}  // namespace halocart
