#include "stencil/turns.hpp"

#include <algorithm>

#include "field/walls.hpp"
#include "stencil/validation.hpp"

namespace halocart::detail {
namespace {

bool is_constant(const WallCondition& wall) {
  return wall.kind != WallKind::custom && !wall.varies;
}

/// Functions cannot be compared, so two that were each set for their own field count as alike.
bool are_alike(const WallCondition& a, const WallCondition& b) {
  if (a.set_at == b.set_at) return true;
  if (a.kind != b.kind || a.rate != b.rate) return false;
  if (is_constant(a) && is_constant(b)) return a.constant == b.constant;
  return !is_constant(a) && !is_constant(b) && a.set_for != b.set_for;
}

/// `is_meant` says whether a wall of `now` may differ.
void require_walls_of(const FieldState& before, const FieldState& now, const Shape& shape,
                      std::string_view label, FunctionRef<bool(const WallCondition&)> is_meant) {
  for (int wall = 0; wall < 6; ++wall) {
    const int axis = wall / 2;
    if ((wall % 2 == 0 ? shape.lower : shape.upper)[axis] == 0) continue;
    for (int c = 0; c < std::min(before.options.components, now.options.components); ++c) {
      const WallCondition& had = before.walls->conditions[c][axis][wall % 2];
      const WallCondition& has = now.walls->conditions[c][axis][wall % 2];
      if (has.kind == WallKind::none || had.kind == WallKind::none || is_meant(has) ||
          are_alike(had, has))
        continue;
      fail("stencil '", label, "' reads '", now.name, "' where it last read '", before.name,
           "', but the two differ on the wall ", wall_name(wall),
           "; exchange the values with swap_values(", before.name, ", ", now.name,
           ") instead of swapping the handles, or call set_boundary on both fields");
    }
  }
}

}  // namespace

void check_turns(std::string_view label, std::span<const Argument> arguments, std::int64_t events,
                 LastCall& last) {
  const auto serial_of = [](const Argument& argument) {
    return argument.field != nullptr ? argument.field->serial : 0;
  };
  for (std::size_t n = 0; n < arguments.size(); ++n) {
    const FieldState* field = arguments[n].field;
    const Shape& shape = arguments[n].shape;
    const std::int64_t previous = last.fields[n];
    if (previous == 0 || previous == field->serial || !has_offsets(shape)) continue;

    // A wall that was set since the last call may depend on time.
    const std::shared_ptr<const FieldState> partner = field->swapped_with.lock();
    if (partner && partner->serial == previous && field->swapped_at > last.events) {
      require_walls_of(*partner, *field, shape, label,
                       [&](const WallCondition& wall) { return wall.set_at > last.events; });
    }
    // Without a swap, the stages of a scheme may have walls of their own on purpose.
    const auto before = std::ranges::find(arguments, previous, serial_of);
    const auto place = std::ranges::find(last.fields, field->serial) - last.fields.begin();
    if (before != arguments.end() && place < std::ssize(arguments) &&
        is_written(arguments[place].role)) {
      require_walls_of(*before->field, *field, shape, label,
                       [&](const WallCondition& wall) { return wall.set_for == field->serial; });
    }
  }
  std::ranges::transform(arguments, last.fields.begin(), serial_of);
  last.events = events;
}

}  // namespace halocart::detail
