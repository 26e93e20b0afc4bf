#pragma once

// Particles that the flow carries along. They take the same Runge-Kutta stages as the velocity.

#include <halocart/app/app.hpp>

#include "scheme.hpp"

namespace flow {

class Tracers {
 public:
  /// Fluid leaves through the walls that are `open`.
  Tracers(const hc::app::Setup& setup, const std::array<bool, 6>& open)
      : start_(hc::app::read_points(setup.config, "tracers", setup.grid)),
        set_(setup.grid, "tracers", {"u", "v", "w", "stage_x", "stage_y", "stage_z"},
             {.walls = walls_for(open)}) {}

  [[nodiscard]] const hc::Particles& set() const { return set_; }

  void release(const Vector& velocity) {
    const hc::Grid& grid = set_.grid();
    std::vector<std::int64_t> ids;
    std::vector<hc::Point> positions;
    for (std::int64_t id = grid.rank(); id < std::ssize(start_); id += grid.size()) {
      ids.push_back(id);
      positions.push_back(start_[id]);
    }
    set_.add(ids, positions);
    follow(velocity);
  }

  void follow(const Vector& velocity) const {
    set_.sample({velocity[0], velocity[1], velocity[2]}, {"u", "v", "w"});
  }

  void move(hc::runge_kutta::Stage stage, double dt) const {
    set_.apply(
        "tracers", KOKKOS_LAMBDA(hc::Particle p) {
          for (int axis = 0; axis < 3; ++axis)
            p.along(axis) = stage(p.along(axis), p[3 + axis], dt * p[axis]);
        });
  }

 private:
  /// One passes a closed wall only by the error of a step.
  static std::array<hc::AtWall, 6> walls_for(const std::array<bool, 6>& open) {
    std::array<hc::AtWall, 6> walls{};
    for (int wall = 0; wall < 6; ++wall)
      walls[wall] = open[wall] ? hc::AtWall::remove : hc::AtWall::reflect;
    return walls;
  }

  std::vector<hc::Point> start_;
  hc::Particles set_;
};

}  // namespace flow
