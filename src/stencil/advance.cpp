// `advance`: the rounds of a stencil and a swap.

#include "base/execution.hpp"
#include "stencil/rounds.hpp"
#include "stencil/stencil_stages.hpp"

namespace halocart::detail {

void advance_steps(Stencil stencil, std::int64_t steps) {
  const ProfiledRegion region("halocart advance");
  stencil.kernel.captures = {};  // whatever it holds, it has no effect beside its output
  StencilStage step(stencil);
  const std::string_view label = stencil.label;
  FieldState& u = *stencil.arguments.front().field;
  FieldState& next = step.domain();
  if (&u == &next)
    fail("stencil '", label, "' needs two fields to advance, but got '", u.name, "' twice");
  SwapStage swap(u, next);
  for (const Argument& argument : stencil.arguments) {
    if (argument.field != &next && argument.role != Role::read && argument.role != Role::position &&
        argument.role != Role::table)
      fail("stencil '", label,
           "' may have only read, position and table as further arguments of advance");
  }
  u.grid.check_call("advance", label, steps);
  if (steps < 0) fail("stencil '", label, "' cannot advance by ", steps, " steps");
  u.grid.workspace<Rounds>().run(u.grid, std::array<Stage*, 2>{&step, &swap}, 0, steps);
}

}  // namespace halocart::detail
