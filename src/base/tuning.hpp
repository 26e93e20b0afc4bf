#pragma once

#include <array>
#include <optional>

#include <halocart/base/box.hpp>
#include <halocart/detail/base/brick_shape.hpp>

namespace halocart::detail {

inline constexpr Index deepest_time_tile = 16;

/// What the environment overrides; docs/performance.md lists the variables.
struct Tuning {
  bool check = false;
  bool tune = true;
  bool explain = false;
  bool emulate_device = false;
  std::optional<bool> gpu_aware_mpi;
  std::optional<BrickShape> gpu_block;
  /// The rows in a sweep's tile. Here and below, 0 leaves the choice to halocart.
  Index tile_rows = 0;
  /// The steps at once, and the rows and planes of a time tile.
  std::array<Index, 3> time_tile{};
};

/// Reads the environment at the first call. Throws Error where a variable makes no sense.
const Tuning& tuning();

/// Whether a CPU build takes the paths of a GPU.
inline bool fields_are_emulated() { return tuning().emulate_device; }

}  // namespace halocart::detail
