#pragma once

// The columns of the history.

#include "material.hpp"

namespace heat {

inline std::vector<app::Quantity> statistics(const hc::Field<double>& temperature) {
  double lowest = 0;
  double highest = 0;
  double heat = 0;
  hc::reduce(
      "statistics", hc::read(temperature), hc::position(), hc::min_into(lowest),
      hc::max_into(highest), hc::sum_into(heat),
      KOKKOS_LAMBDA(hc::In<double> t, hc::Position p, hc::Out<double> low, hc::Out<double> high,
                    hc::Out<double> part) {
        low() = t();
        high() = t();
        part() = t() * (p.dx * p.dy * p.dz);
      });
  double volume = 1;
  for (int axis = 0; axis < 3; ++axis)
    volume *= temperature.grid().upper()[axis] - temperature.grid().lower()[axis];
  return {{"minimum", lowest}, {"maximum", highest}, {"mean", heat / volume}};
}

/// The heat that leaves through the lower and the upper wall of an axis in a unit of time.
inline std::array<double, 2> outflows(const hc::Field<double>& temperature,
                                      const hc::Field<double>& faces, int axis) {
  const hc::Index last = temperature.grid().cells()[axis] - 1;
  std::array<double, 2> flows{};
  hc::reduce(
      "outflows", hc::read(temperature, hc::star(1)), hc::read(faces, own_faces), hc::position(),
      hc::sum_into(flows[0]), hc::sum_into(flows[1]),
      KOKKOS_LAMBDA(hc::In<double> t, hc::In<double> k, hc::Position p, hc::Out<double> lower,
                    hc::Out<double> upper) {
        const hc::Position::Along along = p.along(axis);
        const double area = p.dx * p.dy * p.dz / along.width;
        lower() = along.index == 0 ? area * k() * (t() - t.along(axis, -1)) / along.lower : 0;
        upper() = along.index == last
                      ? area * k.along(axis, 1) * (t() - t.along(axis, 1)) / along.upper
                      : 0;
      });
  return flows;
}

}  // namespace heat
