#pragma once

// The driver is part of the library, and uses its internals by their plain names.

#include "base/text.hpp"

namespace halocart::app::detail {

using namespace halocart::detail;

}  // namespace halocart::app::detail
