#include "stencil/turns.hpp"

#include <algorithm>

#include "field/walls.hpp"
#include "stencil/validation.hpp"

namespace halocart::detail {
namespace {

bool are_alike(const WallCondition& a, const WallCondition& b) {
  return a.set_at == b.set_at || (a.kind == b.kind && a.kind != WallKind::custom && !a.varies &&
                                  !b.varies && a.constant == b.constant);
}

void require_walls_of(const FieldState& before, const FieldState& now, const Shape& shape,
                      std::string_view label) {
  for (int wall = 0; wall < 6; ++wall) {
    const int axis = wall / 2;
    if ((wall % 2 == 0 ? shape.lower : shape.upper)[axis] == 0) continue;
    for (int c = 0; c < std::min(before.options.components, now.options.components); ++c) {
      const WallCondition& had = before.walls->conditions[c][axis][wall % 2];
      const WallCondition& has = now.walls->conditions[c][axis][wall % 2];
      if (has.set_for == now.serial || has.set_at > had.set_at || are_alike(had, has)) continue;
      fail("stencil '", label, "' reads '", now.name, "' where it last read '", before.name,
           "', but lacks the condition that was set on the wall ", wall_name(wall), " of '",
           before.name, "'; exchange the values with swap_values(", before.name, ", ", now.name,
           ") instead of swapping the handles, or call set_boundary on both fields");
    }
  }
}

}  // namespace

void check_turns(std::string_view label, std::span<const Argument> arguments, LastFields& last) {
  const auto serial_of = [](const Argument& argument) {
    return argument.field != nullptr ? argument.field->serial : 0;
  };
  for (std::size_t n = 0; n < arguments.size(); ++n) {
    const Argument& argument = arguments[n];
    if (last[n] == 0 || last[n] == serial_of(argument) || !has_offsets(argument.shape)) continue;
    // It takes a turn if the last call wrote it, and the field that it follows is still in use.
    const auto before = std::ranges::find(arguments, last[n], serial_of);
    const auto place = std::ranges::find(last, serial_of(argument)) - last.begin();
    if (before != arguments.end() && place < std::ssize(arguments) &&
        is_written(arguments[place].role))
      require_walls_of(*before->field, *argument.field, argument.shape, label);
  }
  std::ranges::transform(arguments, last.begin(), serial_of);
}

}  // namespace halocart::detail
