#pragma once

#include <array>

#include <halocart/stencil/streaming.hpp>

#include "stencil/validation.hpp"

namespace halocart::detail {

using Slots = std::array<Slot, max_arguments>;

/// Tells a kernel that visits `points` where the arguments' fields are.
inline void bind_fields(std::span<const Argument> arguments, const CompiledKernel& kernel,
                        const Box& points, Slots& slots) {
  for (std::size_t n = 0; n < arguments.size(); ++n) {
    const Argument& argument = arguments[n];
    Slot& slot = slots[n];
    slot = {.role = argument.role};
    if (argument.field == nullptr) continue;
    const FieldState& field = *argument.field;
    const Strides& strides = field.layout.strides;
    slot.base = field.storage.origin;
    slot.steps.y = strides[1];
    slot.steps.z = strides[2];
    slot.steps.component = strides[3];
    slot.components = field.options.components;
    slot.streamed = has_streaming_stores && loses_old_values(argument, arguments, kernel) &&
                    field.layout.aligned && slot.components <= max_streamed_components;
    slot.prefetched = true;
    // In a flat box the rows are the slowest index, so those ahead come from memory.
    slot.lead = points.extent(2) > 1 ? argument.shape.upper[2] * strides[2]
                                     : argument.shape.upper[1] * strides[1];
  }
}

}  // namespace halocart::detail
