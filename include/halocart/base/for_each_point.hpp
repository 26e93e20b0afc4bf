#pragma once

// The loop for work beside stencils: filling, walls, packing.

#include <string>
#include <string_view>

#include <halocart/base/box.hpp>
#include <halocart/base/function_ref.hpp>
#include <halocart/base/kokkos.hpp>

namespace halocart::detail {

/// Calls `work` on the host's threads, for parts that together make `box`.
void for_each_part(std::string_view label, const Box& box, FunctionRef<void(const Box&)> work);

/// `label` as the string that Kokkos wants, without allocating. Valid until the next call.
const std::string& kernel_name(std::string_view label);

/// Gives neighbouring device threads neighbouring x, so that their accesses coalesce.
template <class Function>
struct FlatPoints {
  Function function;
  Index i0, j0, k0, nx, ny;

  KOKKOS_INLINE_FUNCTION void operator()(Index n) const {
    const Index row = n / nx;
    function(i0 + n % nx, j0 + row % ny, k0 + row / ny);
  }
};

template <class Function>
void launch_on_device(std::string_view label, const Box& box, const Function& function) {
  Kokkos::parallel_for(
      kernel_name(label),
      Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<Index>>(0, box.count()),
      FlatPoints<Function>{function, box.lower[0], box.lower[1], box.lower[2], box.extent(0),
                           box.extent(1)});
}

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
  if constexpr (on_device) {
    launch_on_device(label, box, function);
  } else if constexpr (Unfused) {
    for_each_part(label, box, [&](const Box& part) { loop_unfused_over(part, function); });
  } else {
    for_each_part(label, box, [&](const Box& part) { loop_over(part, function); });
  }
}

}  // namespace halocart::detail
