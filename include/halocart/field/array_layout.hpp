#pragma once

#include <array>
#include <cstdint>

#include <halocart/base/box.hpp>

namespace halocart {

/// `device` is where the fields live: on a CPU back end the two are the same.
enum class Memory : std::uint8_t { host, device };

/// A user's array that holds a block's values.
struct ArrayLayout {
  /// Distances in values along x, y, z and the component. All 0 means no gaps, with x fastest and
  /// the component slowest.
  std::array<Index, 4> strides{};
  Memory memory = Memory::host;
};

}  // namespace halocart
