#pragma once

// Incompressible flow on a staggered grid, in finite volumes. A velocity is carried by the mean of
// the mass fluxes of its two cells, and is itself averaged with equal weights. That conserves
// energy on stretched axes too.

#include <halocart/halocart.hpp>

namespace flow {

namespace hc = halocart;
using Field = hc::Field<double>;
using In = hc::In<double>;
using Out = hc::Out<double>;
using Vector = std::array<Field, 3>;

/// The value `a` steps along axis A and `b` steps along axis B.
template <int A, int B = A>
KOKKOS_FORCEINLINE_FUNCTION double at(const In& f, int a, int b = 0) {
  return f(a * (A == 0) + b * (B == 0), a * (A == 1) + b * (B == 1), a * (A == 2) + b * (B == 2));
}

/// The momentum flux along B, out of the volume of the velocity `u` along A, over that volume.
/// `v` is the velocity along B.
template <int A, int B>
KOKKOS_FORCEINLINE_FUNCTION double outflow(const In& u, const In& v, const hc::Position& p,
                                           double viscosity) {
  const hc::Position::Along a = p.along(A);
  const hc::Position::Along b = p.along(B);
  double below = 0;
  double above = 0;
  if constexpr (A == B) {
    below = 0.5 * (at<A>(u, -1) + u());
    above = 0.5 * (u() + at<A>(u, 1));
  } else {
    const double behind = 0.5 * a.lower / a.width;
    below = behind * at<A, B>(v, -1, 0) + (1 - behind) * v();
    above = behind * at<A, B>(v, -1, 1) + (1 - behind) * at<B>(v, 1);
  }
  const double previous = at<B>(u, -1);
  const double next = at<B>(u, 1);
  return (0.5 * (above * (u() + next) - below * (previous + u())) -
          ((next - u()) * (viscosity / b.upper) - (u() - previous) * (viscosity / b.lower))) *
         (1 / b.width);
}

/// rate = kept * rate + force - div(momentum flux), for the component along A.
template <int A>
void add_rate(const Vector& rate, double kept, const Vector& velocity, double viscosity,
              double force) {
  constexpr int b = (A + 1) % 3;
  constexpr int c = (A + 2) % 3;
  hc::apply(
      "momentum", hc::update(rate[A]), hc::read(velocity[A], hc::box(1)),
      hc::read(velocity[b], hc::box(1)), hc::read(velocity[c], hc::box(1)), hc::position(),
      KOKKOS_LAMBDA(Out out, In u, In v, In w, hc::Position p) {
        out() = (kept == 0 ? 0 : kept * out()) + force -
                (outflow<A, A>(u, u, p, viscosity) + outflow<A, b>(u, v, p, viscosity) +
                 outflow<A, c>(u, w, p, viscosity));
      });
}

template <int A>
void subtract_gradient(const Vector& vector, const Field& potential) {
  hc::apply(
      "gradient", hc::update(vector[A]), hc::read(potential, hc::star(1)), hc::position(),
      KOKKOS_LAMBDA(Out u, In phi, hc::Position p) {
        u() -= (phi() - at<A>(phi, -1)) / p.along(A).width;
      });
}

/// Takes the pressure's gradient off the rate, and moves the velocity by `length` times the rest.
template <int A>
void accelerate(const Vector& velocity, const Vector& rate, const Field& pressure, double length) {
  hc::apply(
      "accelerate", hc::update(velocity[A]), hc::update(rate[A]), hc::read(pressure, hc::star(1)),
      hc::position(), KOKKOS_LAMBDA(Out u, Out r, In q, hc::Position p) {
        r() -= (q() - at<A>(q, -1)) / p.along(A).width;
        u() += length * r();
      });
}

/// A cell's faces: its own index, and the next along each axis.
inline constexpr hc::Shape faces = hc::star({0, 0, 0}, {1, 1, 1});

inline void take_divergence(const Field& result, const Vector& vector) {
  hc::apply(
      "divergence", hc::write(result), hc::read(vector[0], faces), hc::read(vector[1], faces),
      hc::read(vector[2], faces), hc::position(),
      KOKKOS_LAMBDA(Out out, In u, In v, In w, hc::Position p) {
        out() = (u(1, 0, 0) - u()) / p.dx + (v(0, 1, 0) - v()) / p.dy + (w(0, 0, 1) - w()) / p.dz;
      });
}

}  // namespace flow
