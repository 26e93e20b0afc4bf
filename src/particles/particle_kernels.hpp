#pragma once

#include <halocart/detail/particles/particle_loop.hpp>

#include "particles/particle_state.hpp"

namespace halocart::detail {

/// Calls `launch(slots, places)` for all of this rank's particles, in pieces, and adds up the terms
/// that it leaves in the slots. Collective if there are reductions.
void reduce_over_particles(ParticleState& set, std::span<const Argument> reductions,
                           FunctionRef<void(const Slot*, const Box&)> launch);

}  // namespace halocart::detail
