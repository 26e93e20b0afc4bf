#pragma once

// Figures of a velocity field, for the time step and the history.

#include "scheme.hpp"

namespace flow {

/// The fastest rates of change that any cell allows.
struct Rates {
  double convection = 0;  ///< the CFL number over the step
  double diffusion = 0;   ///< Gershgorin's bound, over the viscosity
  double forcing = 0;     ///< the square of the rate at which the force moves fluid from rest
  double speed = 0;       ///< the largest sum of the components' sizes
};

/// What the rates depend on along one axis.
struct Axis {
  double varies, wall_speed, force;
};

KOKKOS_FORCEINLINE_FUNCTION double largest(double a, double b, double c) {
  const double first = a * a > b * b ? a : b;
  const double all = first * first > c * c ? first : c;
  return all < 0 ? -all : all;
}

/// Speeds count as no less than `wall_speed`, since a moving wall will soon bring them about.
inline Rates fastest_rates(const Field& cells, const Vector& velocity, const hc::Point& wall_speed,
                           const hc::Point& force) {
  const auto axis = [&, grid = cells.grid()](int a) {
    const bool flat = grid.periodic()[a] && grid.cells()[a] == 1;
    return Axis{flat ? 0.0 : 1.0, wall_speed[a], std::abs(force[a])};
  };
  const Axis x = axis(0);
  const Axis y = axis(1);
  const Axis z = axis(2);
  Rates rates;
  hc::reduce(
      "stability", hc::read(cells), hc::read(velocity[0], faces), hc::read(velocity[1], faces),
      hc::read(velocity[2], faces), hc::position(), hc::max_into(rates.convection),
      hc::max_into(rates.diffusion), hc::max_into(rates.forcing), hc::max_into(rates.speed),
      KOKKOS_LAMBDA(In, In u, In v, In w, hc::Position p, Out convection, Out diffusion,
                    Out forcing, Out speed) {
        const double su = largest(u(), u(1, 0, 0), x.wall_speed);
        const double sv = largest(v(), v(0, 1, 0), y.wall_speed);
        const double sw = largest(w(), w(0, 0, 1), z.wall_speed);
        const double rx = x.varies / p.dx;
        const double ry = y.varies / p.dy;
        const double rz = z.varies / p.dz;
        convection() = su * rx + sv * ry + sw * rz;
        diffusion() = 4 * (rx * rx + ry * ry + rz * rz);
        forcing() = x.force * rx + y.force * ry + z.force * rz;
        speed() = su + sv + sw;
      });
  return rates;
}

/// Integrals over the domain.
struct Squares {
  double values = 0;
  double gradients = 0;
};

/// Half of the squared gradient on each side of a value along B, over the value's width.
template <int B>
KOKKOS_FORCEINLINE_FUNCTION double squared_gradient(const In& u, const hc::Position& p) {
  const double below = u() - at<B>(u, -1);
  const double above = at<B>(u, 1) - u();
  const hc::Position::Along b = p.along(B);
  return 0.5 * (below * below / b.lower + above * above / b.upper) / b.width;
}

/// Of the component along `axis`.
inline Squares squares_of(const Field& component, int axis) {
  const bool walled = !component.grid().periodic()[axis];
  const hc::Index first = walled ? 0 : -1;
  const hc::Index last = walled ? component.grid().cells()[axis] : -1;
  Squares squares;
  hc::reduce(
      "energy", hc::read(component, hc::star(1)), hc::position(), hc::sum_into(squares.values),
      hc::sum_into(squares.gradients),
      KOKKOS_LAMBDA(In u, hc::Position p, Out values, Out gradients) {
        const hc::Index index = p.along(axis).index;
        // Half the volume of a value on a wall is outside.
        const double volume = p.dx * p.dy * p.dz * (index == first || index == last ? 0.5 : 1);
        values() = u() * u() * volume;
        gradients() = volume * (squared_gradient<0>(u, p) + squared_gradient<1>(u, p) +
                                squared_gradient<2>(u, p));
      });
  return squares;
}

}  // namespace flow
