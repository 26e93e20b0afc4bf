#pragma once

#include <string_view>

#include <halocart/base/box.hpp>
#include <halocart/base/function_ref.hpp>

namespace halocart::detail {

/// Calls `work` on the host's threads, for parts that together make `box`.
void for_each_part(std::string_view label, const Box& box, FunctionRef<void(const Box&)> work);

}  // namespace halocart::detail
