#pragma once

// The loop for work beside stencils: filling, walls, packing.

#include <string_view>

#include <halocart/base/box.hpp>
#include <halocart/base/build.hpp>
#include <halocart/base/device_launch.hpp>
#include <halocart/base/for_each_part.hpp>

namespace halocart::detail {

/// Calls `function(i, j, k)` on this thread, x fastest.
template <class Function>
void loop_over(const Box box, const Function function) {
  for (Index k = box.lower[2]; k < box.upper[2]; ++k) {
    if (box.extent(0) == 1) {  // an x face: a tight loop keeps many cache misses in flight
      for (Index j = box.lower[1]; j < box.upper[1]; ++j) function(box.lower[0], j, k);
      continue;
    }
    for (Index j = box.lower[1]; j < box.upper[1]; ++j) {
      for (Index i = box.lower[0]; i < box.upper[0]; ++i) function(i, j, k);
    }
  }
}

template <class Function>
HALOCART_UNFUSED void loop_unfused_over(const Box& box, const Function& function) {
  loop_over(box, function);
}

/// Calls `function(i, j, k)` for every index of `box`, in parallel, where the fields live.
/// `Unfused` is for functions that may multiply complex numbers.
template <bool Unfused = false, class Function>
void for_each_point(std::string_view label, const Box& box, const Function& function) {
  if (box.empty()) return;
  if constexpr (has_device_paths) {
    if (fields_on_device()) return launch_on_device(label, box, function);
  }
  if constexpr (!gpu_build && Unfused) {
    for_each_part(label, box, [&](const Box& part) { loop_unfused_over(part, function); });
  } else if constexpr (!gpu_build) {
    for_each_part(label, box, [&](const Box& part) { loop_over(part, function); });
  }
}

}  // namespace halocart::detail
