#pragma once

// The Euler equations of an ideal gas, in finite volumes: limited linear reconstruction (MUSCL) and
// the HLLC Riemann solver.

#include <halocart/halocart.hpp>

namespace euler {

namespace hc = halocart;
namespace math = hc::math;
using Field = hc::Field<double>;
using In = hc::In<double>;
using Out = hc::Out<double>;

// The components of a state. A conserved one has momenta and the total energy for each volume,
// where a primitive one has velocities and the pressure.
enum Component : std::uint8_t { density = 0, motion = 1, energy = 4, pressure = 4 };
inline constexpr int count = 5;
using State = Kokkos::Array<double, count>;

KOKKOS_FORCEINLINE_FUNCTION State conserved_of(const State& w, double gamma) {
  const double squared_speed = w[1] * w[1] + w[2] * w[2] + w[3] * w[3];
  return {{w[density], w[density] * w[1], w[density] * w[2], w[density] * w[3],
           w[pressure] / (gamma - 1) + 0.5 * w[density] * squared_speed}};
}

/// Half of a cell's slope, from the jumps at its two faces: van Leer's monotonised central limiter.
KOKKOS_FORCEINLINE_FUNCTION double half_slope(double below, double above) {
  const double central = 0.25 * (below + above);
  return math::max(0.0, math::min(central, math::min(below, above))) +
         math::min(0.0, math::max(central, math::max(below, above)));
}

/// The state half a cell to the `side`, 1 or -1, of the cell at offset `at`. Slopes are flattened
/// where the velocity would vary by more than the heat can pay for, which keeps the pressure above
/// 0.
KOKKOS_FORCEINLINE_FUNCTION State at_face(const In& w, int axis, int at, double side) {
  State centre;
  State half;
  for (int c = 0; c < count; ++c) {
    centre[c] = w[c].along(axis, at);
    half[c] =
        half_slope(centre[c] - w[c].along(axis, at - 1), w[c].along(axis, at + 1) - centre[c]);
  }
  const double cost = centre[density] * (half[1] * half[1] + half[2] * half[2] + half[3] * half[3]);
  const double share = side * centre[pressure] / math::max(centre[pressure], cost);
  for (int c = 0; c < count; ++c) centre[c] += share * half[c];
  return centre;
}

/// The flux along `normal`, the component of the velocity that crosses the face. In this form
/// (Toro, 2009, equation 10.41) exactly no mass or energy passes a reflecting wall.
KOKKOS_FORCEINLINE_FUNCTION State riemann_flux(const State& left, const State& right, int normal,
                                               double gamma) {
  const double sound_left = math::sqrt(gamma * left[pressure] / left[density]);
  const double sound_right = math::sqrt(gamma * right[pressure] / right[density]);
  const double slowest = math::min(left[normal] - sound_left, right[normal] - sound_right);
  const double fastest = math::max(left[normal] + sound_left, right[normal] + sound_right);
  const double mass_left = left[density] * (slowest - left[normal]);
  const double mass_right = right[density] * (fastest - right[normal]);
  const double contact =
      (right[pressure] - left[pressure] + (mass_left * left[normal] - mass_right * right[normal])) /
      (mass_left - mass_right);

  // The side of the contact that the face is on.
  State w;
  for (int c = 0; c < count; ++c) w[c] = contact >= 0 ? left[c] : right[c];
  const double wave = contact >= 0 ? slowest : fastest;
  const double push = w[pressure] + (contact >= 0 ? mass_left : mass_right) * (contact - w[normal]);
  const double inverse_gap = 1 / (wave - contact);
  const bool supersonic = slowest >= 0 || fastest <= 0;
  const State q = conserved_of(w, gamma);
  State flux;
  for (int c = 0; c < count; ++c) {
    const double own = w[normal] * q[c] + w[pressure] * (c == energy   ? w[normal]
                                                         : c == normal ? 1
                                                                       : 0);
    const double work = push * (c == energy ? contact : c == normal ? 1 : 0);
    flux[c] = supersonic ? own : (contact * (wave * q[c] - own) + wave * work) * inverse_gap;
  }
  return flux;
}

template <int Axis>
void find_flux(const Field& flux, const Field& primitive, double gamma) {
  hc::apply(
      "flux", hc::read(primitive, hc::along(Axis, -2, 1)), hc::write(flux),
      KOKKOS_LAMBDA(In w, Out out) {
        const State f =
            riemann_flux(at_face(w, Axis, -1, 1), at_face(w, Axis, 0, -1), motion + Axis, gamma);
        for (int c = 0; c < count; ++c) out[c]() = f[c];
      });
}

inline void find_primitives(const Field& primitive, const Field& conserved, double gamma) {
  hc::apply(
      "primitives", hc::read(conserved), hc::write(primitive), KOKKOS_LAMBDA(In q, Out out) {
        const double volume = 1 / q[density]();
        const double kinetic = 0.5 * volume * (q[1]() * q[1]() + q[2]() * q[2]() + q[3]() * q[3]());
        out[density]() = q[density]();
        for (int c = motion; c < pressure; ++c) out[c]() = q[c]() * volume;
        out[pressure]() = (gamma - 1) * (q[energy]() - kinetic);
      });
}

/// One stage: takes from each cell what flows out through its faces.
inline void balance(const Field& conserved, const Field& memory, const std::array<Field, 3>& flux,
                    hc::runge_kutta::Stage stage, double dt) {
  hc::apply(
      "balance", hc::update(conserved), hc::update(memory), hc::read(flux[0], hc::along(0, 0, 1)),
      hc::read(flux[1], hc::along(1, 0, 1)), hc::read(flux[2], hc::along(2, 0, 1)), hc::position(),
      KOKKOS_LAMBDA(Out q, Out m, In x, In y, In z, hc::Position p) {
        for (int c = 0; c < count; ++c) {
          const double change = (x[c]() - x[c](1, 0, 0)) * (dt / p.dx) +
                                (y[c]() - y[c](0, 1, 0)) * (dt / p.dy) +
                                (z[c]() - z[c](0, 0, 1)) * (dt / p.dz);
          q[c]() = stage(q[c](), m[c](), change);
        }
      });
}

}  // namespace euler
