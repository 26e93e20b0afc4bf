// Stores wall conditions, and looks them up.

#include <cmath>
#include <cstring>

#include <halocart/detail/base/for_each_part.hpp>

#include "base/boxes.hpp"
#include "field/walls.hpp"
#include "geometry/staggering.hpp"

namespace halocart::detail {
namespace {

/// How a condition is kept. A `robin` wall with a or b = 0 is one of the other two kinds.
struct KeptForm {
  WallKind kind;
  double rate = 0;
  double divisor = 1;  ///< of `g`

  void divide(ValueType type, void* g) const {
    const auto divide_as = [&]<class S>(S* numbers) {
      for (S& number : std::span(numbers, info(type).scalars))
        number = static_cast<S>(number / divisor);
    };
    if (divisor == 1) return;
    info(type).scalar_bytes() == 4 ? divide_as(static_cast<float*>(g))
                                   : divide_as(static_cast<double*>(g));
  }
};

KeptForm kept_form(const FieldState& field, const WallForm& form) {
  const auto [kind, a, b] = form;
  if (kind != WallKind::robin) return {kind};
  if (field.type < ValueType::float32)
    fail("set_boundary: robin needs a field of real or complex numbers, but '", field.name,
         "' has integers");
  if (!std::isfinite(a) || !std::isfinite(b) || (a == 0 && b == 0) || (b != 0 && a / b < 0)) {
    fail("set_boundary: robin(", a, ", ", b, ", g) for field '", field.name,
         "' needs a finite a and b that are not both 0 and do not differ in sign; b multiplies the "
         "outward gradient");
  }
  if (std::isinf(a / b)) return {WallKind::dirichlet, 0, a};
  return {a == 0 ? WallKind::neumann : WallKind::robin, a == 0 ? 0 : a / b, b};
}

/// Calls `change(condition, axis, side, first)` for each chosen condition. `first` is that wall's
/// first chosen component.
void change_walls(FieldState& field, Wall wall, int component, const KeptForm& form,
                  FunctionRef<void(WallCondition&, int, int, const WallCondition&)> change) {
  field.grid.check_call("set_boundary", field.name, wall, component, form.kind, form.rate);
  require_rows("set_boundary", field);
  require_writable("set_boundary", field);
  if (field.shared_faces())
    fail("set_boundary: field '", field.name, "' has shared faces, so its walls are yours to set");
  const auto [first, last] = chosen_components("set_boundary", component, field);
  auto& conditions = field.walls->conditions;
  ++field.grid.events;
  field.walls->had_custom |= form.kind == WallKind::custom;
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 2; ++side) {
      if (wall != Wall::all && static_cast<int>(wall) != 2 * axis + side) continue;
      if (field.grid.geometry.axes[axis].periodic()) {
        if (wall == Wall::all) continue;
        fail("set_boundary: the ", axis_names[axis], " axis is periodic, so field '", field.name,
             "' has no wall there");
      }
      for (int c = first; c < last; ++c) {
        change(conditions[c][axis][side], axis, side, conditions[first][axis][side]);
        conditions[c][axis][side].kind = form.kind;
        conditions[c][axis][side].rate = form.rate;
        conditions[c][axis][side].set_for = field.serial;
        conditions[c][axis][side].set_at = field.grid.events;
      }
    }
  }
  after_wall_change(field);
}

void tabulate(const FieldState& field, int axis, int side, std::vector<std::byte>& table,
              FunctionRef<void(const Position&, void*)> evaluate) {
  table.resize(wall_plane(field, axis, side).count() * field.value_bytes);
  std::byte* g = table.data();
  visit_wall_points(field, axis, side, [&](const Position& position) {
    evaluate(position, g);
    g += field.value_bytes;
  });
}

}  // namespace

PrescribedWalls prescribed_walls(const FieldState& field, int component) {
  PrescribedWalls walls{};
  for (int wall = 0; wall < 6; ++wall) {
    const WallCondition& condition = field.walls->conditions[component][wall / 2][wall % 2];
    if (condition.set_at == 0 || condition.kind == WallKind::custom) continue;
    walls[wall / 2][wall % 2] = {
        condition.kind == WallKind::dirichlet ? Prescribed::value : Prescribed::gradient,
        condition.rate};
  }
  return walls;
}

double prescribed_at(const FieldState& field, int component, int wall, Index3 local, int part) {
  const WallCondition& condition = field.walls->conditions[component][wall / 2][wall % 2];
  const std::byte* g = condition.constant.data();
  if (condition.varies) {
    const Box& plane = condition.plane;
    local[wall / 2] = plane.lower[wall / 2];
    g = condition.table.values.data() +
        offset_of(relative_to(local, plane.lower), dense_strides(plane.extents())) *
            field.value_bytes;
  }
  return scalar_as_double(field.type, g + Index{part} * info(field.type).scalar_bytes());
}

Box wall_plane(const FieldState& field, int axis, int side) {
  const Layout& layout = field.layout;
  const Index index = (side == 0 ? 0 : field.domain().upper[axis] - 1) - layout.block.lower[axis];
  // Values on a wall can be among the ghosts of a block that does not touch it.
  const Box& held = on_faces(field.options.location, axis) ? layout.allocated : layout.own;
  if (index < held.lower[axis] || index >= held.upper[axis]) return {};
  return with_range(layout.tabulated, axis, index, index + 1);
}

void visit_wall_points(const FieldState& field, int axis, int side,
                       FunctionRef<void(const Position&)> visit) {
  const Box plane = wall_plane(field, axis, side);
  if (plane.empty()) return;
  const GridAxis& along = field.grid.geometry.axes[axis];
  const PositionTable positions = host_positions(field);
  const auto normal = std::array{&Position::x, &Position::y, &Position::z}[axis];
  loop_over(plane, [&](Index i, Index j, Index k) {
    Position position = positions.at_ghost(i, j, k);
    position.*normal = side == 0 ? along.lower() : along.upper();
    visit(position);
  });
}

void set_constant_wall(FieldState& field, Wall wall, int component, const WallForm& form,
                       const void* g) {
  const KeptForm kept = kept_form(field, form);
  change_walls(field, wall, component, kept,
               [&](WallCondition& condition, int, int, const WallCondition&) {
                 std::memcpy(condition.constant.data(), g, field.value_bytes);
                 kept.divide(field.type, condition.constant.data());
                 condition.varies = false;
               });
}

void set_varying_wall(FieldState& field, Wall wall, int component, const WallForm& form,
                      FunctionRef<void(const Position&, void*)> evaluate) {
  const KeptForm kept = kept_form(field, form);
  const auto divided = [&](const Position& at, void* g) {
    evaluate(at, g);
    kept.divide(field.type, g);
  };
  change_walls(field, wall, component, kept,
               [&](WallCondition& condition, int axis, int side, const WallCondition& first) {
                 if (&condition == &first) {
                   tabulate(field, axis, side, condition.table.values, divided);
                   condition.table.publish();
                 } else {
                   condition.table = first.table;
                 }
                 condition.plane = wall_plane(field, axis, side);
                 condition.varies = true;
               });
}

void set_custom_wall(FieldState& field, Wall wall, int component, const CustomWall& fill) {
  change_walls(
      field, wall, component, {WallKind::custom},
      [&](WallCondition& condition, int, int, const WallCondition&) { condition.custom = fill; });
}

}  // namespace halocart::detail
