#pragma once

// A step of advection in a given velocity, with fifth-order WENO derivatives from the upwind side.

#include <halocart/halocart.hpp>

namespace weno {

namespace hc = halocart;

template <class T>
KOKKOS_INLINE_FUNCTION T squared(T x) {
  return x * x;
}

/// Blends three third-order estimates of a derivative by their smoothness. `d` has five
/// differences, from the upwind side on.
template <class T>
KOKKOS_INLINE_FUNCTION T derivative(const Kokkos::Array<T, 5>& d) {
  const T rough0 = T(13.0 / 12) * squared(d[0] - 2 * d[1] + d[2]) +
                   T(0.25) * squared(d[0] - 4 * d[1] + 3 * d[2]);
  const T rough1 = T(13.0 / 12) * squared(d[1] - 2 * d[2] + d[3]) + T(0.25) * squared(d[1] - d[3]);
  const T rough2 = T(13.0 / 12) * squared(d[2] - 2 * d[3] + d[4]) +
                   T(0.25) * squared(3 * d[2] - 4 * d[3] + d[4]);
  const T w0 = T(0.1) / squared(T(1e-6) + rough0);
  const T w1 = T(0.6) / squared(T(1e-6) + rough1);
  const T w2 = T(0.3) / squared(T(1e-6) + rough2);
  return (w0 * (2 * d[0] - 7 * d[1] + 11 * d[2]) + w1 * (5 * d[2] - d[1] + 2 * d[3]) +
          w2 * (2 * d[2] + 5 * d[3] - d[4])) /
         (6 * (w0 + w1 + w2));
}

/// `rate` is the time step over the cells' size.
template <class T>
void step(const hc::Field<T>& now, const hc::Field<T>& next, const hc::Field<T>& velocity, T rate) {
  hc::apply(
      "WENO5", hc::read(now, hc::star(3)), hc::read(velocity), hc::write(next),
      KOKKOS_LAMBDA(hc::In<T> u, hc::In<T> v, hc::Out<T> out) {
        T change = 0;
        for (int axis = 0; axis < 3; ++axis) {
          const auto at = [&](int n) {
            return u(axis == 0 ? n : 0, axis == 1 ? n : 0, axis == 2 ? n : 0);
          };
          Kokkos::Array<T, 5> d;
          for (int n = 0; n < 5; ++n)
            d[n] = v[axis]() > 0 ? at(n - 2) - at(n - 3) : at(3 - n) - at(2 - n);
          change += v[axis]() * derivative(d);
        }
        out() = u() - rate * change;
      });
  hc::swap_values(now, next);
}

}  // namespace weno
