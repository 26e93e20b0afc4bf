#pragma once

// Gives each particle to the rank whose block holds it. All of it is collective.

#include "particles/particle_state.hpp"

namespace halocart::detail {

/// Sees to the set's strays, if any rank has some. Throws Error, with nothing changed, where one
/// cannot be placed.
void settle(ParticleState& set);

/// Puts `rows`, which may be anywhere in the domain, in the place of those at the sorted places
/// `holes`. Throws Error, with nothing changed, where one is outside or a rank lacks the room.
void replace_particles(ParticleState& set, std::span<const Index> holes, Rows rows);

}  // namespace halocart::detail
