#pragma once

#include <string>
#include <string_view>

#include <halocart/base/box.hpp>

#include "app/library.hpp"

namespace halocart::app::detail {

/// Throws Error for TOML that toml++ 3.3 must not see: it recurses through the parts of dotted keys
/// without a limit, and takes quadratic time in the number of tables that headers and such keys
/// make. `place` names a line.
void require_modest_tables(std::string_view config, FunctionRef<std::string(Index)> place);

}  // namespace halocart::app::detail
