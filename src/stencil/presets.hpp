#pragma once

// Values that a `write` argument holds before a guarded kernel runs. If the kernel leaves one in
// place, or computes with it, a trace of it shows in the outputs.

#include <cstddef>
#include <cstdint>

#include <halocart/base/box.hpp>
#include <halocart/base/value_type.hpp>

namespace halocart::detail {

enum class Preset : std::uint8_t {
  telltale,  ///< values that no ordinary calculation gives
  contrary,  ///< values unlike those, for a second run to compare with
};

/// A run of values where the fields live.
struct Values {
  std::byte* first;
  Index count;
  ValueType type;
};

// On a device neither call waits. On the host both run on this thread.
void preset(const Values& values, Preset kind);
/// Sets `*found` to 1 if a value may stem from a telltale one. That is a suspicion, not a proof.
/// 8-bit values are too few to tell, and raise none.
void look_for_traces(const Values& values, int* found);

}  // namespace halocart::detail
