#pragma once

#include <algorithm>
#include <array>
#include <string>

#include <halocart/app/app.hpp>

namespace wave {

namespace hc = halocart;

/// Layers of cells along the walls in which waves fade.
class AbsorbingLayers {
 public:
  /// `absorbing_cells` is a number for all walls, or a table of `all` and single walls.
  AbsorbingLayers(const hc::app::Table& config, const hc::Grid& grid) {
    constexpr const char* key = "absorbing_cells";
    const bool by_wall = config.has_table(key);
    const hc::Index all = by_wall ? config.table(key).count("all", 0) : config.count(key, 0);
    for (int wall = 0; wall < 6; ++wall) {
      const hc::Index cells =
          by_wall ? config.table(key).count(hc::app::wall_names[wall], all) : all;
      cells_[wall / 2][wall % 2] = grid.periodic()[wall / 2] ? 0 : cells;
    }
    for (int axis = 0; axis < 3; ++axis) {
      if (cells_[axis][0] < grid.cells()[axis] - cells_[axis][1]) continue;
      config.refuse(key, std::string("fills all ")
                             .append(std::to_string(grid.cells()[axis]))
                             .append(" cells of an axis; use fewer"));
    }
  }

  [[nodiscard]] bool any() const { return cells_ != decltype(cells_){}; }

  /// The name of a wall whose layer the point lies in, or else null.
  [[nodiscard]] const char* layer_at(const hc::Point& point, const hc::Grid& grid) const {
    for (int axis = 0; axis < 3; ++axis) {
      const std::vector<double>& faces = grid.faces(axis);
      const double slack = 1e-6 * (faces[1] - faces[0]);
      const auto [below, above] = cells_[axis];
      if (below > 0 && point[axis] < faces[below] - slack)
        return hc::app::wall_names[std::size_t{2} * axis];
      if (above > 0 && point[axis] > faces[faces.size() - 1 - above] + slack)
        return hc::app::wall_names[2 * axis + 1];
    }
    return nullptr;
  }

  /// The damping rate for each unit of speed. It rises as the square of the depth, since a sudden
  /// start would itself reflect.
  [[nodiscard]] double damping_per_speed(const hc::Position& at, const hc::Index3& cells) const {
    const hc::Index3 index{at.i, at.j, at.k};
    const hc::Point spacing{at.dx, at.dy, at.dz};
    double damping = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const std::array from_wall{index[axis], cells[axis] - 1 - index[axis]};
      for (int side = 0; side < 2; ++side) {
        if (from_wall[side] >= cells_[axis][side]) continue;
        const auto thickness = static_cast<double>(cells_[axis][side]);
        const double depth = 1 - (static_cast<double>(from_wall[side]) + 0.5) / thickness;
        damping += 1.5 * round_trip_decay * depth * depth / (thickness * spacing[axis]);
      }
    }
    return damping;
  }

 private:
  /// A wave that runs straight to the wall and back is left with exp(-this) of its amplitude. More
  /// would reflect more off the layer itself.
  static constexpr double round_trip_decay = 5;

  std::array<std::array<hc::Index, 2>, 3> cells_{};
};

}  // namespace wave
