#pragma once

// A time loop that swaps its handles, as std::swap does, has two fields take turns as a kernel's
// input, each with its own walls. If the walls were set on one field only, they hold at every
// second step.

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include <halocart/stencil/sweep.hpp>

namespace halocart::detail {

/// The serial number of each argument's field at a kernel's last call, or 0.
using LastFields = std::array<std::int64_t, max_arguments>;

/// Throws Error where a field takes over from one whose walls it lacks. Otherwise it updates
/// `last`. All ranks come to the same verdict without a message.
void check_turns(std::string_view label, std::span<const Argument> arguments, LastFields& last);

}  // namespace halocart::detail
