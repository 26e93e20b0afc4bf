#pragma once

#include <cstdint>

namespace halocart {

/// How a value between the stored ones is found: from 1, 2 or 4 of them along each axis.
enum class Interpolation : std::uint8_t { nearest, linear, cubic };

}  // namespace halocart
