#pragma once

// Moves boxes of values between ranks, whatever holds them at the two ends.

#include <span>
#include <vector>

#include "field/field_state.hpp"

namespace halocart::detail {

struct Move {
  int from, to;
  Box box;  ///< in global indices
};

/// A field, or else an array in host memory that has the values of `box` without gaps.
struct Holder {
  const FieldState* field = nullptr;
  std::byte* array = nullptr;
  Box box{};
};

/// Each box travels in pieces through `buffer`, one message each, so no count in MPI grows large
/// and no rank is flooded. A rank lists the moves that it has a part in, in an order that all
/// share. `model` gives the communicator and the kind of values. Call after_write afterwards.
void redistribute(const FieldState& model, std::span<const Move> moves, const Holder& source,
                  const Holder& target, std::vector<std::byte>& buffer);

}  // namespace halocart::detail
