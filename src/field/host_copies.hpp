#pragma once

// Copies values between a field and host memory.

#include "base/boxes.hpp"
#include "field/field_state.hpp"

namespace halocart::detail {

// Between a box of local indices, in one component or all, and an array in host memory. Neither is
// collective, and both are done with the array when they return. After uploads, call after_write.
void download(const FieldState& field, const Box& box, void* host, const Strides& strides,
              int component = all_components);
void upload(const FieldState& field, const Box& box, const void* host, const Strides& strides,
            int component = all_components);

/// `box` in pieces that are small enough to stage.
inline Pieces staging_pieces(const FieldState& field, const Box& box) {
  return Pieces::of_at_most(box, field.grid.thresholds.piece_bytes / field.point_bytes());
}

}  // namespace halocart::detail
