#pragma once

// Lets the driver use the internal interface by its plain names.

#include "internal/basics.hpp"

namespace halocart::app::detail {

using namespace halocart::internal;

}  // namespace halocart::app::detail
