#pragma once

// The loop for work beside stencils: filling, walls, packing.

#include <string_view>

#include <halocart/base/box.hpp>
#include <halocart/detail/base/build.hpp>
#include <halocart/detail/base/device_launch.hpp>
#include <halocart/detail/base/for_each_part.hpp>

namespace halocart::detail {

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
