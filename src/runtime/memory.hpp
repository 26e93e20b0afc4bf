#pragma once

#include <halocart/base/box.hpp>

namespace halocart::detail {

/// The bytes that this node can still give, within the limits of the process's control groups
/// (version 2), as batch systems set them. Where the system does not tell, the largest Index.
Index available_memory();

}  // namespace halocart::detail
