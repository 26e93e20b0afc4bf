#include "stencil/slips.hpp"

#include <algorithm>

#include "field/field_state.hpp"

namespace halocart::detail {
namespace {

Index reach_along(const Shape& shape, int axis) {
  return std::max<Index>(-Index{shape.lower[axis]}, shape.upper[axis]);
}

/// The call that makes the shape, as a user would write it.
std::string spelled(const Shape& shape) {
  const int radius = shape.upper[0];
  if (shape.lower == std::array{-radius, -radius, -radius} &&
      shape.upper == std::array{radius, radius, radius})
    return text(shape.diagonals ? "box(" : "star(", radius, ")");
  const auto braced = [](const std::array<int, 3>& offset) {
    return text("{", offset[0], ", ", offset[1], ", ", offset[2], "}");
  };
  return text(shape.diagonals ? "offsets(" : "star(", braced(shape.lower), ", ",
              braced(shape.upper), ")");
}

/// The smallest shape that has the declared offsets and those that were read beyond them.
Shape needed_shape(const Shape& declared, const Trespass& found) {
  const std::array lower{found.x_lower, found.y_lower, found.z_lower};
  const std::array upper{found.x_upper, found.y_upper, found.z_upper};
  Shape needed{.diagonals = declared.diagonals || found.diagonal != 0};
  for (int axis = 0; axis < 3; ++axis) {
    needed.lower[axis] = std::min(declared.lower[axis], lower[axis]);
    needed.upper[axis] = std::max(declared.upper[axis], upper[axis]);
  }
  return needed;
}

}  // namespace

std::string describe_offset(const Argument& argument, const Trespass& trespass) {
  const FieldState& field = *argument.field;
  const Shape& declared = argument.shape;
  if (!argument.shapes.empty()) {
    return text("reads component ", trespass.owner, " of '", field.name, "' at offset ",
                std::array{trespass.di, trespass.dj, trespass.dk},
                ", outside that component's shape ", spelled(argument.shapes[trespass.owner]),
                "; widen it in the list of shapes");
  }
  const std::string what =
      text("reads '", field.name, "' at offset ", std::array{trespass.di, trespass.dj, trespass.dk},
           has_offsets(declared) ? ", outside its shape " + spelled(declared)
                                 : ", but declares no shape for it");
  Shape needed = needed_shape(declared, trespass);
  Index radius = 0;
  for (int axis = 0; axis < 3; ++axis) radius = std::max(radius, reach_along(needed, axis));
  if (radius > max_halo) return text(what, "; no halo is wider than ", max_halo);

  // The usual shapes are easier to read, and also cover what the kernel does at other points.
  const Shape usual{star(static_cast<int>(radius)).lower, star(static_cast<int>(radius)).upper,
                    needed.diagonals};
  const auto fits = [&](const Shape& shape) {
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
      return field.layout.collapsed[axis] || reach_along(shape, axis) <= field.options.halo[axis];
    });
  };
  if (fits(usual) || !fits(needed)) needed = usual;
  return text(what, "; declare read(", field.name, ", ", spelled(needed), ")",
              fits(needed) ? "" : text(", and make the field with a halo of ", radius));
}

std::string describe_component(const Argument& argument, int component) {
  if (argument.role == Role::table) {
    return text("uses entry ", component, " of a table that has ",
                argument.entries == 0 ? "none" : text("only entries 0 to ", argument.entries - 1));
  }
  if (argument.field == nullptr) {
    return text("uses component ", component,
                " of a reduction's term, which has only one; pass a reduction for each result");
  }
  const int components = argument.field->options.components;
  return text("uses component ", component, " of '", argument.field->name, "', which has only ",
              components == 1 ? "component 0" : text("components 0 to ", components - 1),
              "; correct the index, or make the field with more components");
}

std::string describe_old_value(std::span<const FieldState* const> fields, const Index3& index) {
  std::string names;
  std::string updates;
  for (const FieldState* field : fields) {
    names += text(names.empty() ? "'" : " or '", field->name, "'");
    updates += text(updates.empty() ? "update(" : " or update(", field->name, ")");
  }
  return text("leaves a value of ", names, " unassigned at index ", index,
              ", or reads it before assigning it; with write(), assign every component at every "
              "point, and to keep or use the old value, pass ",
              updates, " instead");
}

}  // namespace halocart::detail
