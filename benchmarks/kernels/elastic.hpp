#pragma once

// A step of an elastic wave on a staggered grid, fourth order in space. Velocity component `a` lies
// half a cell below the centre along axis `a`, and stress `ab` does so along both `a` and `b`,
// unless they are the same.

#include <halocart/halocart.hpp>

namespace elastic {

namespace hc = halocart;

/// The component of the stress that has `ab`: xx, yy, zz, yz, xz, xy.
KOKKOS_INLINE_FUNCTION int component(int a, int b) { return a == b ? a : 6 - a - b; }

/// The derivative half a cell above a value with `from` = 0, or below it with -1.
template <class T>
KOKKOS_INLINE_FUNCTION T derivative(const hc::In<T>& f, int axis, int from) {
  const auto at = [&](int n) { return f(axis == 0 ? n : 0, axis == 1 ? n : 0, axis == 2 ? n : 0); };
  return T(9.0 / 8) * (at(from + 1) - at(from)) - T(1.0 / 24) * (at(from + 2) - at(from - 1));
}

template <class T>
struct Solid {
  explicit Solid(const hc::Grid& grid)
      : velocity(grid, "velocity", {.halo = 2, .components = 3}),
        stress(grid, "stress", {.halo = 2, .components = 6}),
        buoyancy(grid, "buoyancy"),
        lambda(grid, "lambda"),
        mu(grid, "mu") {}

  /// `rate` is the time step over the cells' size.
  void step(T rate) const {
    hc::apply(
        "velocity", hc::read(stress, hc::star(2)), hc::read(buoyancy), hc::update(velocity),
        KOKKOS_LAMBDA(hc::In<T> s, hc::In<T> inverse_density, hc::Out<T> v) {
          for (int a = 0; a < 3; ++a) {
            T force = 0;
            for (int b = 0; b < 3; ++b) force += derivative(s[component(a, b)], b, a == b ? -1 : 0);
            v[a]() += rate * inverse_density() * force;
          }
        });
    hc::apply(
        "stress", hc::read(velocity, hc::star(2)), hc::read(lambda), hc::read(mu),
        hc::update(stress), KOKKOS_LAMBDA(hc::In<T> v, hc::In<T> l, hc::In<T> m, hc::Out<T> s) {
          Kokkos::Array<T, 3> strain;
          for (int a = 0; a < 3; ++a) strain[a] = derivative(v[a], a, 0);
          const T dilation = strain[0] + strain[1] + strain[2];
          for (int a = 0; a < 3; ++a) {
            const int b = (a + 1) % 3;
            s[a]() += rate * (l() * dilation + 2 * m() * strain[a]);
            s[component(a, b)]() +=
                rate * m() * (derivative(v[a], b, -1) + derivative(v[b], a, -1));
          }
        });
  }

  hc::Field<T> velocity, stress, buoyancy, lambda, mu;
};

}  // namespace elastic
