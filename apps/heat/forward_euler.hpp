#pragma once

// The explicit scheme, with 7 points, and the lengths of step that it can take.

#include "material.hpp"

namespace heat {

/// `x`, `y` and `z` are diffusivity * dt / spacing^2.
inline void diffuse_uniform(hc::Program& step, const hc::Field<double>& field,
                            const hc::Field<double>& spare, double x, double y, double z) {
  step.apply(
      "diffuse", hc::read(field, hc::star(1)), hc::write(spare),
      KOKKOS_LAMBDA(hc::In<double> t, hc::Out<double> next) {
        const double twice = 2 * t();
        next() =
            t() + (x * (t(-1, 0, 0) + t(1, 0, 0) - twice) + y * (t(0, -1, 0) + t(0, 1, 0) - twice) +
                   z * (t(0, 0, -1) + t(0, 0, 1) - twice));
      });
}

/// The fluxes through a cell's faces over its volume, so heat is conserved.
inline void diffuse_stretched(hc::Program& step, const hc::Field<double>& field,
                              const hc::Field<double>& spare, double diffusivity_dt) {
  step.apply(
      "diffuse", hc::read(field, hc::star(1)), hc::write(spare), hc::position(),
      KOKKOS_LAMBDA(hc::In<double> t, hc::Out<double> next, hc::Position p) {
        const double x = (t(1, 0, 0) - t()) / p.dx_upper - (t() - t(-1, 0, 0)) / p.dx_lower;
        const double y = (t(0, 1, 0) - t()) / p.dy_upper - (t() - t(0, -1, 0)) / p.dy_lower;
        const double z = (t(0, 0, 1) - t()) / p.dz_upper - (t() - t(0, 0, -1)) / p.dz_lower;
        next() = t() + diffusivity_dt * (x / p.dx + y / p.dy + z / p.dz);
      });
}

/// The same with a diffusivity on each face, and a source.
inline void diffuse_material(hc::Program& step, const hc::Field<double>& field,
                             const hc::Field<double>& spare, const Material& material, double dt) {
  const hc::FaceFields& faces = material.faces.value();
  step.apply(
      "diffuse", hc::read(field, hc::star(1)), hc::read(faces[0], own_faces),
      hc::read(faces[1], own_faces), hc::read(faces[2], own_faces),
      hc::read(material.source.value()), hc::write(spare), hc::position(),
      KOKKOS_LAMBDA(hc::In<double> t, hc::In<double> kx, hc::In<double> ky, hc::In<double> kz,
                    hc::In<double> source, hc::Out<double> next, hc::Position p) {
        const double x =
            kx(1, 0, 0) * (t(1, 0, 0) - t()) / p.dx_upper - kx() * (t() - t(-1, 0, 0)) / p.dx_lower;
        const double y =
            ky(0, 1, 0) * (t(0, 1, 0) - t()) / p.dy_upper - ky() * (t() - t(0, -1, 0)) / p.dy_lower;
        const double z =
            kz(0, 0, 1) * (t(0, 0, 1) - t()) / p.dz_upper - kz() * (t() - t(0, 0, -1)) / p.dz_lower;
        next() = t() + dt * (x / p.dx + y / p.dy + z / p.dz + source());
      });
}

/// Gershgorin's bound on the Laplacian's eigenvalues. On a uniform grid it is the usual 4 / h^2 for
/// each axis that can vary.
inline double largest_eigenvalue(const hc::Field<double>& field) {
  const auto weight = [grid = field.grid()](int axis) {
    return grid.periodic()[axis] && grid.cells()[axis] == 1 ? 0.0 : 2.0;
  };
  const double x = weight(0);
  const double y = weight(1);
  const double z = weight(2);
  double largest = 0;
  hc::reduce(
      "stability", hc::read(field), hc::position(), hc::max_into(largest),
      KOKKOS_LAMBDA(hc::In<double>, hc::Position p, hc::Out<double> bound) {
        bound() = x * (1 / p.dx_lower + 1 / p.dx_upper) / p.dx +
                  y * (1 / p.dy_lower + 1 / p.dy_upper) / p.dy +
                  z * (1 / p.dz_lower + 1 / p.dz_upper) / p.dz;
      });
  return largest;
}

/// What the Laplacian takes from a cell's own value, along one axis. A Dirichlet wall lies half as
/// far away as a neighbour, a Neumann wall takes nothing, and a Robin wall is between the two.
/// Without `walls`, each counts as a neighbour, and twice the result bounds the eigenvalues.
struct OwnPart {
  OwnPart(const hc::Grid& grid, const app::Walls* walls, int axis) : last(grid.cells()[axis] - 1) {
    const auto at_end = [&](int side) {
      if (grid.periodic()[axis]) return last == 0 ? 0.0 : 1.0;
      const auto wall = static_cast<hc::Wall>(2 * axis + side);
      if (walls == nullptr) return 1.0;
      return walls->is_dirichlet(wall) || walls->is_robin(wall) ? 2.0 : 0.0;
    };
    lower = at_end(0);
    upper = at_end(1);
  }
  KOKKOS_INLINE_FUNCTION double operator()(hc::Index i, double width, double below,
                                           double above) const {
    return ((i == 0 ? lower : 1) / below + (i == last ? upper : 1) / above) / width;
  }
  hc::Index last;
  double lower = 0, upper = 0;
};

/// A step of at most 1 / (diffusivity * this) mixes values with weights of 0 or more, and so makes
/// no new extremum.
inline double largest_own_part(const hc::Field<double>& field, const app::Walls* walls) {
  const OwnPart x(field.grid(), walls, 0);
  const OwnPart y(field.grid(), walls, 1);
  const OwnPart z(field.grid(), walls, 2);
  double largest = 0;
  hc::reduce(
      "monotony", hc::read(field), hc::position(), hc::max_into(largest),
      KOKKOS_LAMBDA(hc::In<double>, hc::Position p, hc::Out<double> part) {
        part() = x(p.i, p.dx, p.dx_lower, p.dx_upper) + y(p.j, p.dy, p.dy_lower, p.dy_upper) +
                 z(p.k, p.dz, p.dz_lower, p.dz_upper);
      });
  return largest;
}

/// The same with a diffusivity on each face, which is in the result.
inline double largest_own_part(const hc::Field<double>& field, const app::Walls* walls,
                               const hc::FaceFields& faces) {
  const OwnPart x(field.grid(), walls, 0);
  const OwnPart y(field.grid(), walls, 1);
  const OwnPart z(field.grid(), walls, 2);
  double largest = 0;
  hc::reduce(
      "monotony", hc::read(field), hc::read(faces[0], own_faces), hc::read(faces[1], own_faces),
      hc::read(faces[2], own_faces), hc::position(), hc::max_into(largest),
      KOKKOS_LAMBDA(hc::In<double>, hc::In<double> kx, hc::In<double> ky, hc::In<double> kz,
                    hc::Position p, hc::Out<double> part) {
        part() = x(p.i, p.dx, p.dx_lower / kx(), p.dx_upper / kx(1, 0, 0)) +
                 y(p.j, p.dy, p.dy_lower / ky(), p.dy_upper / ky(0, 1, 0)) +
                 z(p.k, p.dz, p.dz_lower / kz(), p.dz_upper / kz(0, 0, 1));
      });
  return largest;
}

}  // namespace heat
