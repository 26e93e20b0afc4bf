#pragma once

// A lattice-Boltzmann step with 19 velocities (D3Q19): each cell pulls its populations from its
// neighbours, and relaxes them toward their equilibrium.

#include <cstdint>

#include <halocart/halocart.hpp>

namespace lattice {

namespace hc = halocart;

inline constexpr int count = 19;

struct Velocity {
  int x, y, z;
  double weight;
};

/// Velocity 0 is rest. After it they come in opposite pairs.
KOKKOS_INLINE_FUNCTION Velocity velocity(int q) {
  constexpr int c[count][3] = {// NOLINT(modernize-avoid-c-arrays)
                               {0, 0, 0},  {1, 0, 0},   {-1, 0, 0},  {0, 1, 0},   {0, -1, 0},
                               {0, 0, 1},  {0, 0, -1},  {1, 1, 0},   {-1, -1, 0}, {1, -1, 0},
                               {-1, 1, 0}, {1, 0, 1},   {-1, 0, -1}, {1, 0, -1},  {-1, 0, 1},
                               {0, 1, 1},  {0, -1, -1}, {0, 1, -1},  {0, -1, 1}};
  return {c[q][0], c[q][1], c[q][2], q == 0 ? 1.0 / 3 : (q < 7 ? 1.0 / 18 : 1.0 / 36)};
}

KOKKOS_INLINE_FUNCTION int opposite(int q) { return q == 0 ? 0 : (q % 2 == 1 ? q + 1 : q - 1); }

template <class T>
KOKKOS_INLINE_FUNCTION void collide(const Kokkos::Array<T, count>& f, T omega,
                                    const hc::Out<T>& out) {
  T density = 0;
  T ux = 0;
  T uy = 0;
  T uz = 0;
  for (int q = 0; q < count; ++q) {
    const Velocity c = velocity(q);
    density += f[q];
    ux += T(c.x) * f[q];
    uy += T(c.y) * f[q];
    uz += T(c.z) * f[q];
  }
  ux /= density;
  uy /= density;
  uz /= density;
  const T squared = ux * ux + uy * uy + uz * uz;
  for (int q = 0; q < count; ++q) {
    const Velocity c = velocity(q);
    const T along = T(c.x) * ux + T(c.y) * uy + T(c.z) * uz;
    const T equilibrium =
        T(c.weight) * density * (1 + 3 * along + T(4.5) * along * along - T(1.5) * squared);
    out[q]() = f[q] + omega * (equilibrium - f[q]);
  }
}

template <class T>
void step(const hc::Field<T>& now, const hc::Field<T>& next, T omega) {
  hc::apply(
      "D3Q19", hc::read(now, hc::box(1)), hc::write(next),
      KOKKOS_LAMBDA(hc::In<T> in, hc::Out<T> out) {
        Kokkos::Array<T, count> f;
        for (int q = 0; q < count; ++q) {
          const Velocity c = velocity(q);
          f[q] = in[q](-c.x, -c.y, -c.z);
        }
        collide(f, omega, out);
      });
  hc::swap_values(now, next);
}

/// A population that would come from a solid cell is the cell's own opposite one, bounced back.
template <class T>
void step(const hc::Field<T>& now, const hc::Field<T>& next, T omega,
          const hc::Field<std::uint8_t>& mask) {
  hc::apply(
      "D3Q19 with a mask", hc::read(now, hc::box(1)), hc::read(mask, hc::box(1)), hc::write(next),
      KOKKOS_LAMBDA(hc::In<T> in, hc::In<std::uint8_t> solid, hc::Out<T> out) {
        Kokkos::Array<T, count> f;
        for (int q = 0; q < count; ++q) {
          const Velocity c = velocity(q);
          f[q] = solid(-c.x, -c.y, -c.z) != 0 ? in[opposite(q)]() : in[q](-c.x, -c.y, -c.z);
        }
        collide(f, omega, out);
      });
  hc::swap_values(now, next);
}

}  // namespace lattice
