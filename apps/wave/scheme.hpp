#pragma once

// One step of p_tt + 2 damping p_t = speed^2 laplacian(p): second order in time, eighth in space.

#include <halocart/halocart.hpp>

namespace wave {

namespace hc = halocart;

inline constexpr int radius = 4;
/// The second derivative's weight for the values `r` cells away.
constexpr double weight(int r) { return hc::difference_weights<-radius, radius>(2)[radius + r]; }

/// The second derivative of the shortest wave, over -1 / h^2.
inline constexpr double largest_eigenvalue =
    -weight(0) + 2 * (weight(1) - weight(2) + weight(3) - weight(4));

/// dt^2 times the Laplacian. `Cubic` cells need a third of the products.
template <class T, bool Cubic>
struct Laplacian {
  /// `inverse_squares` are 1 / h^2 for each axis.
  Laplacian(const hc::Point& inverse_squares, double dt)
      : centre(static_cast<T>(
            weight(0) * (inverse_squares[0] + inverse_squares[1] + inverse_squares[2]) * dt * dt)) {
    for (int r = 1; r <= radius; ++r) {
      x[r - 1] = static_cast<T>(weight(r) * inverse_squares[0] * dt * dt);
      y[r - 1] = static_cast<T>(weight(r) * inverse_squares[1] * dt * dt);
      z[r - 1] = static_cast<T>(weight(r) * inverse_squares[2] * dt * dt);
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T ring(const hc::In<T>& p, int r) const {
    if constexpr (Cubic)
      return x[r - 1] *
             ((p(-r, 0, 0) + p(r, 0, 0)) + (p(0, -r, 0) + p(0, r, 0)) + (p(0, 0, -r) + p(0, 0, r)));
    else
      return x[r - 1] * (p(-r, 0, 0) + p(r, 0, 0)) + y[r - 1] * (p(0, -r, 0) + p(0, r, 0)) +
             z[r - 1] * (p(0, 0, -r) + p(0, 0, r));
  }
  KOKKOS_FORCEINLINE_FUNCTION T operator()(const hc::In<T>& p) const {
    return (ring(p, 4) + ring(p, 3)) + (ring(p, 2) + ring(p, 1)) + centre * p();
  }

  T centre;
  Kokkos::Array<T, radius> x{}, y{}, z{};
};

/// Adds the stage that turns `other` from the step before `pressure` into the step after it. Values
/// below `faintest` become 0.
template <class T, bool Cubic>
void leapfrog(hc::Program& step, const hc::Field<T>& pressure, const hc::Field<T>& other,
              const hc::Field<T>& squared_speed, const Laplacian<T, Cubic>& laplacian,
              T faintest = hc::math::tiny<T>) {
  step.apply(
      "wave", hc::read(pressure, hc::star(radius)), hc::read(squared_speed), hc::update(other),
      KOKKOS_LAMBDA(hc::In<T> p, hc::In<T> c2, hc::Out<T> q) {
        q() = hc::math::flush(2 * p() - q() + c2() * laplacian(p), faintest);
      });
}

/// The same, in a medium that absorbs.
template <class T, bool Cubic>
void leapfrog(hc::Program& step, const hc::Field<T>& pressure, const hc::Field<T>& other,
              const hc::Field<T>& squared_speed, const Laplacian<T, Cubic>& laplacian, T faintest,
              const hc::Field<T>& damping, T dt) {
  step.apply(
      "damped wave", hc::read(pressure, hc::star(radius)), hc::read(squared_speed),
      hc::read(damping), hc::update(other),
      KOKKOS_LAMBDA(hc::In<T> p, hc::In<T> c2, hc::In<T> rate, hc::Out<T> q) {
        const T loss = rate() * dt;
        q() = hc::math::flush((2 * p() - (1 - loss) * q() + c2() * laplacian(p)) / (1 + loss),
                              faintest);
      });
}

}  // namespace wave
