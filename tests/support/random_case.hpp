#pragma once

// Random grids, fields and points, the same on every rank. RapidCheck would shrink on one rank
// alone, so these draw from a seeded generator.

#include <cmath>
#include <random>

#include "support/walls.hpp"

class RandomCase {
 public:
  RandomCase(int seed, Ranks ranks, int count = 60) : generator_(seed), seed_(seed) {
    probes.interpolation = static_cast<hc::Interpolation>(below(3));
    const int halo = probes.interpolation == hc::Interpolation::cubic ? 2 : 1;
    field = {.halo = halo, .location = all_locations[below(8)], .components = 1 + below(2)};
    for (int axis = 0; axis < 3; ++axis) {
      grid.cells[axis] = (ranks[axis] == 1 ? 1 : ranks[axis] * halo) + below(4);
      grid.lower[axis] = 0.1 * below(30) - 1.5;
      grid.upper[axis] = grid.lower[axis] + 0.1 * (1 + below(30));
      grid.periodic[axis] = below(2) == 1;
    }
    if (below(2) == 1) grid.y = [](double s) { return s + s * s; };
    const hc::Grid whole(MPI_COMM_SELF, grid);
    points.resize(count);
    for (hc::Point& point : points) {
      for (int axis = 0; axis < 3; ++axis)
        point[axis] = coordinate(whole.faces(axis), grid.periodic[axis]);
    }
    amounts.resize(points.size() * field.components);
    for (double& amount : amounts) amount = fraction() - 0.5;
  }

  template <class T>
  [[nodiscard]] hc::Field<T> noisy_field(MPI_Comm comm, Ranks ranks, double wall_scale = 1) const {
    hc::GridOptions options = grid;
    options.ranks = ranks;
    hc::Field<T> u(hc::Grid(comm, options), "u", field);
    set_random_walls(u, seed_, wall_scale);
    u.fill(Noise{});
    return u;
  }

  hc::GridOptions grid;
  hc::FieldOptions field;
  hc::ProbeOptions probes;
  std::vector<hc::Point> points;
  std::vector<double> amounts;

 private:
  int below(std::size_t count) { return static_cast<int>(generator_() % count); }
  double fraction() { return std::uniform_real_distribution<double>(0, 1)(generator_); }

  /// Mostly on a face, or one ulp off it; else on a centre or anywhere.
  double coordinate(const std::vector<double>& faces, bool periodic) {
    const int cell = below(faces.size() - 1);
    const double part = std::array{0.0, 0.0, 1.0, 1.0, 0.5, fraction()}[below(6)];
    const double laps = periodic && below(4) == 0 ? below(5) - 2 : 0;
    const double x =
        std::lerp(faces[cell], faces[cell + 1], part) + laps * (faces.back() - faces.front());
    return std::nextafter(x, x + (below(3) - 1));
  }

  std::mt19937_64 generator_;
  unsigned seed_;
};
