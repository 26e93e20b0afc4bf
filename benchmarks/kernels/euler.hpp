#pragma once

// A step of the compressible Euler equations: limited linear reconstruction (MUSCL), and the HLLC
// Riemann solver. A state has the density, three velocities or momenta, and the pressure or energy.

#include <array>

#include <halocart/halocart.hpp>

namespace euler {

namespace hc = halocart;
namespace math = hc::math;

inline constexpr int count = 5;
inline constexpr double heat_ratio = 1.4;

template <class T>
using State = Kokkos::Array<T, count>;

template <class T>
KOKKOS_INLINE_FUNCTION T minmod(T a, T b) {
  return math::max(T(0), math::min(a, b)) + math::min(T(0), math::max(a, b));
}

/// The flux through the faces across `Axis`, from the primitive variables.
template <class T, int Axis>
struct Flux {
  static hc::Shape shape() {
    hc::Shape along;
    along.lower[Axis] = -2;
    along.upper[Axis] = 1;
    return along;
  }

  KOKKOS_INLINE_FUNCTION static T at(const hc::In<T>& w, int offset) {
    return w(Axis == 0 ? offset : 0, Axis == 1 ? offset : 0, Axis == 2 ? offset : 0);
  }

  KOKKOS_INLINE_FUNCTION void operator()(hc::In<T> w, hc::Out<T> flux) const {
    const int normal = 1 + Axis;
    State<T> left;
    State<T> right;
    for (int c = 0; c < count; ++c) {
      const T jump = at(w[c], 0) - at(w[c], -1);
      left[c] = at(w[c], -1) + T(0.5) * minmod(at(w[c], -1) - at(w[c], -2), jump);
      right[c] = at(w[c], 0) - T(0.5) * minmod(jump, at(w[c], 1) - at(w[c], 0));
    }
    const T sound_left = math::sqrt(T(heat_ratio) * left[4] / left[0]);
    const T sound_right = math::sqrt(T(heat_ratio) * right[4] / right[0]);
    const T slowest = math::min(left[normal] - sound_left, right[normal] - sound_right);
    const T fastest = math::max(left[normal] + sound_left, right[normal] + sound_right);
    const T mass_left = left[0] * (slowest - left[normal]);
    const T mass_right = right[0] * (fastest - right[normal]);
    const T contact = (right[4] - left[4] + mass_left * left[normal] - mass_right * right[normal]) /
                      (mass_left - mass_right);

    State<T> upwind;
    for (int c = 0; c < count; ++c) upwind[c] = contact >= 0 ? left[c] : right[c];
    const T wave = contact >= 0 ? slowest : fastest;
    const T density = upwind[0];
    const T speed = upwind[normal];
    const T pressure = upwind[4];
    State<T> q;
    q[0] = density;
    q[4] = pressure * T(1 / (heat_ratio - 1));
    for (int c = 1; c <= 3; ++c) {
      q[c] = density * upwind[c];
      q[4] += T(0.5) * q[c] * upwind[c];
    }
    State<T> f;
    for (int c = 0; c < count; ++c) f[c] = speed * q[c];
    f[normal] += pressure;
    f[4] += speed * pressure;

    if (slowest < 0 && fastest > 0) {  // the face lies between the contact and an outer wave
      const T inverse_gap = 1 / (wave - contact);
      const T compression = (wave - speed) * inverse_gap;
      State<T> star;
      for (int c = 0; c < count; ++c) star[c] = compression * q[c];
      star[normal] = star[0] * contact;
      star[4] += (contact - speed) * (star[normal] + pressure * inverse_gap);
      for (int c = 0; c < count; ++c) f[c] += wave * (star[c] - q[c]);
    }
    for (int c = 0; c < count; ++c) flux[c]() = f[c];
  }
};

template <class T>
struct Primitives {
  KOKKOS_INLINE_FUNCTION void operator()(hc::In<T> q, hc::Out<T> w) const {
    const T volume = 1 / q[0]();
    T internal = q[4]();
    for (int c = 1; c <= 3; ++c) {
      w[c]() = q[c]() * volume;
      internal -= T(0.5) * q[c]() * q[c]() * volume;
    }
    w[0]() = q[0]();
    w[4]() = T(heat_ratio - 1) * internal;
  }
};

/// Takes from a cell what flows out through its faces.
template <class T>
struct Balance {
  KOKKOS_INLINE_FUNCTION void operator()(hc::In<T> x, hc::In<T> y, hc::In<T> z,
                                         hc::Out<T> q) const {
    for (int c = 0; c < count; ++c) {
      q[c]() -=
          rate * ((x[c](1, 0, 0) - x[c]()) + (y[c](0, 1, 0) - y[c]()) + (z[c](0, 0, 1) - z[c]()));
    }
  }

  T rate;
};

template <class T>
struct Gas {
  explicit Gas(const hc::Grid& grid)
      : conserved(grid, "conserved", {.components = count}),
        primitive(grid, "primitive", {.halo = 2, .components = count}),
        flux{{{grid, "x flux", {.location = hc::Location::x_face, .components = count}},
              {grid, "y flux", {.location = hc::Location::y_face, .components = count}},
              {grid, "z flux", {.location = hc::Location::z_face, .components = count}}}} {}

  template <int Axis, class Apply>
  void find_flux(const char* label, const Apply& apply) const {
    using Kernel = Flux<T, Axis>;
    apply(label, hc::read(primitive, Kernel::shape()), hc::write(flux[Axis]), Kernel{});
  }

  /// Hands the five stencils of a step to `apply`. `rate` is the time step over the cells' size.
  template <class Apply>
  void step(T rate, const Apply& apply) const {
    apply("primitives", hc::read(conserved), hc::write(primitive), Primitives<T>{});
    find_flux<0>("x flux", apply);
    find_flux<1>("y flux", apply);
    find_flux<2>("z flux", apply);
    apply("balance", hc::read(flux[0], hc::offsets({0, 0, 0}, {1, 0, 0})),
          hc::read(flux[1], hc::offsets({0, 0, 0}, {0, 1, 0})),
          hc::read(flux[2], hc::offsets({0, 0, 0}, {0, 0, 1})), hc::update(conserved),
          Balance<T>{rate});
  }

  hc::Field<T> conserved;
  hc::Field<T> primitive;
  std::array<hc::Field<T>, 3> flux;
};

}  // namespace euler
