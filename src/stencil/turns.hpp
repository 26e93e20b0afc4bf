#pragma once

// A time loop that swaps its handles, as std::swap does, has two fields take turns as a kernel's
// input, each with its own walls. If the walls were set on one field only, they hold at every
// second step.

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include <halocart/detail/stencil/sweep.hpp>

namespace halocart::detail {

/// A kernel's last call.
struct LastCall {
  std::array<std::int64_t, max_arguments> fields{};  ///< each argument's serial number, or 0
  std::int64_t events = 0;                           ///< the grid's count by then
};

/// Throws Error where a field takes over from one whose walls it lacks: after their handles were
/// swapped, or where the last call wrote it. Otherwise it updates `last`. All ranks come to the
/// same verdict without a message.
void check_turns(std::string_view label, std::span<const Argument> arguments, std::int64_t events,
                 LastCall& last);

}  // namespace halocart::detail
