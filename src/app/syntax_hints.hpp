#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace halocart::app::detail {

/// The TOML parser's complaint about a line of `config`, with that line and, for the slips that
/// people often make, what to write instead.
std::string explain_syntax(std::string_view config, std::size_t line, std::string_view complaint);

}  // namespace halocart::app::detail
