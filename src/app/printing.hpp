#pragma once

// What a run prints. Unlike fmt::print, these do not throw: a reader that has gone away, as `head`
// does, is no reason to stop a run.

#include <cstdio>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "internal/basics.hpp"

namespace halocart::app::detail {

template <class... Arguments>
void show(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  std::fputs(fmt::format(format, std::forward<Arguments>(arguments)...).c_str(), stdout);
}

/// At once, and safely whatever bytes it has.
inline void show_line(std::string_view line) {
  show("{}\n", internal::printable(line));
  std::fflush(stdout);
}

}  // namespace halocart::app::detail
