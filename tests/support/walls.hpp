#pragma once

#include <random>

#include "support/mpi_test.hpp"

/// Leaves each wall of each component unset, or sets it to any of three kinds, constant or varying.
/// All that the walls prescribe is multiplied by `scale`.
template <class T>
void set_random_walls(const hc::Field<T>& field, unsigned seed, double scale = 1) {
  std::mt19937 random(seed);
  const auto g = [&](double real) {
    if constexpr (hc::detail::is_complex<T>) {
      return Kokkos::complex<double>(scale * real, -scale * real * real);
    } else {
      return scale * real;
    }
  };
  const auto varying = [&](hc::Position p) { return g(p.x * p.y - p.z + noise_at(p.i, p.j, p.k)); };
  for (int n = 0; n < 6 * field.components(); ++n) {
    const auto wall = static_cast<hc::Wall>(n % 6);
    const auto kind = field.grid().periodic()[n % 6 / 2] ? 0 : random() % 7;
    if (kind == 1) field.set_boundary(hc::dirichlet(g(0.3 * n)), wall, n / 6);
    if (kind == 2) field.set_boundary(hc::dirichlet(varying), wall, n / 6);
    if (kind == 3) field.set_boundary(hc::neumann(g(0.7 - n)), wall, n / 6);
    if (kind == 4) field.set_boundary(hc::neumann(varying), wall, n / 6);
    if (kind == 5) field.set_boundary(hc::robin(1 + n, 0.5, g(n)), wall, n / 6);
    if (kind == 6) field.set_boundary(hc::robin(2, 1 + n, varying), wall, n / 6);
  }
}
