#include "solver/wall_values.hpp"

#include <limits>

#include <halocart/detail/base/for_each_part.hpp>

#include "base/boxes.hpp"
#include "field/walls.hpp"

namespace halocart::detail {

bool is_holding(const FieldState& field, int component, int wall) {
  const WallCondition& condition = field.walls->conditions[component][wall / 2][wall % 2];
  const GridAxis& along = field.grid.geometry.axes[wall / 2];
  return condition.kind == WallKind::dirichlet ||
         condition.rate * (along.upper() - along.lower()) >= 1;
}

std::optional<WallValues> range_of_wall_values(const FieldState& field, int component) {
  constexpr double none = std::numeric_limits<double>::infinity();
  std::array least{none, none};  // the lowest value, and the negated highest
  bool any = false;
  bool varies = false;
  for (int wall = 0; wall < 6; ++wall) {
    const WallCondition& condition = field.walls->conditions[component][wall / 2][wall % 2];
    if (!is_holding(field, component, wall)) continue;
    any = true;
    varies |= condition.varies;
    const Box points = condition.varies
                           ? intersect(wall_plane(field, wall / 2, wall % 2), field.layout.own)
                           : Box{{}, {1, 1, 1}};
    loop_over(points, [&](Index i, Index j, Index k) {
      const double g = prescribed_at(field, component, wall, {i, j, k}, 0) /
                       (condition.kind == WallKind::robin ? condition.rate : 1);
      least = {std::min(least[0], g), std::min(least[1], -g)};
    });
  }
  if (!any) return std::nullopt;
  if (varies) MPI_Allreduce(MPI_IN_PLACE, least.data(), 2, MPI_DOUBLE, MPI_MIN, field.grid.graph);
  return WallValues{0.5 * least[0] - 0.5 * least[1] + 0.0,  // never -0
                    -0.5 * least[0] - 0.5 * least[1]};
}

}  // namespace halocart::detail
