#pragma once

// Loops on the host, for files that need no Kokkos.

#include <string_view>

#include <halocart/base/box.hpp>
#include <halocart/detail/base/function_ref.hpp>

namespace halocart::detail {

/// Calls `work` on the host's threads, for parts that together make `box`.
void for_each_part(std::string_view label, const Box& box, FunctionRef<void(const Box&)> work);

/// Calls `function(i, j, k)` on this thread, x fastest.
template <class Function>
// NOLINTNEXTLINE(performance-unnecessary-value-param)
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

}  // namespace halocart::detail
