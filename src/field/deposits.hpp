#pragma once

// Ghosts serve two ends: they hold copies for readers, and they collect deposits for
// `accumulate_halos`. These calls follow which of the two a field's ghosts hold, so that a copy is
// never added as a deposit, and a deposit never overwritten unnoticed. All are collective.

#include "field/field_state.hpp"

namespace halocart::detail {

/// A stencil or a probe is about to fill the ghosts.
void note_copies(FieldState& field);
/// All values have been replaced, so neither copies nor deposits of the old ones count.
void discard_ghosts(FieldState& field);
/// Zeroes the ghosts if they hold copies that the user has not asked for.
void ready_for_deposits(FieldState& field);
/// Throws Error where copies have overwritten deposits. Only then does it wait for all ranks.
void require_deposits_intact(const FieldState& field);

}  // namespace halocart::detail
