#pragma once

#include <array>
#include <optional>

#include <halocart/base/box.hpp>

namespace halocart::detail {

/// What the environment overrides; docs/performance.md lists the variables.
struct Tuning {
  bool emulate_device = false;
  std::optional<bool> gpu_aware_mpi;
  /// The threads along x in a block, and the points that each walks along z.
  std::array<Index, 2> gpu_block{64, 8};
};

/// Reads the environment at the first call. Throws Error where a variable makes no sense.
const Tuning& tuning();

/// Whether a CPU build takes the paths of a GPU.
inline bool fields_are_emulated() { return tuning().emulate_device; }

}  // namespace halocart::detail
