#pragma once

// What watches a kernel's accesses in the guarded copy of its loop. In the fast loops an accessor's
// pointer to its guard is a constant null, so the compiler removes every test.

#include <halocart/base/kokkos.hpp>

namespace halocart::detail {

/// What a kernel did with one argument beyond what that declared. It starts as all zeros.
struct Trespass {
  int has_offset;
  int di, dj, dk;  ///< the first offset outside the shape
  int owner;       ///< the component that has that shape, where each has its own
  /// The range of all such offsets, and whether any of them was diagonal.
  int x_lower, y_lower, z_lower, x_upper, y_upper, z_upper;
  int diagonal;
  int has_component;
  int component;
};

KOKKOS_FORCEINLINE_FUNCTION bool is_diagonal(int di, int dj, int dk) {
  return int{di != 0} + int{dj != 0} + int{dk != 0} > 1;
}

[[gnu::noinline, gnu::cold]] KOKKOS_INLINE_FUNCTION void note_offset(Trespass* found, int owner,
                                                                     int di, int dj, int dk) {
  if (Kokkos::atomic_exchange(&found->has_offset, 1) == 0) {
    found->di = di;
    found->dj = dj;
    found->dk = dk;
    found->owner = owner;
  }
  Kokkos::atomic_fetch_min(&found->x_lower, di);
  Kokkos::atomic_fetch_min(&found->y_lower, dj);
  Kokkos::atomic_fetch_min(&found->z_lower, dk);
  Kokkos::atomic_fetch_max(&found->x_upper, di);
  Kokkos::atomic_fetch_max(&found->y_upper, dj);
  Kokkos::atomic_fetch_max(&found->z_upper, dk);
  if (is_diagonal(di, dj, dk)) found->diagonal = 1;
}

/// What an argument declared. An access outside that is noted and then made at offset 0 or in the
/// same component, so the kernel runs on safely and the call can report it afterwards.
struct Guard {
  int x_lower, y_lower, z_lower, x_upper, y_upper, z_upper;
  bool diagonals;
  int components;
  Trespass* trespass;
  /// Where each component has a shape of its own, it has a guard of its own too.
  const Guard* by_component;
  int owner;

  /// It has one branch, whose condition leaves the loop if the offset is a constant.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool allows(int di, int dj, int dk) const {
    const int outside = beyond(di, x_lower, x_upper) | beyond(dj, y_lower, y_upper) |
                        beyond(dk, z_lower, z_upper) |
                        (int{is_diagonal(di, dj, dk)} & int{!diagonals});
    if (outside != 0) note_offset(trespass, owner, di, dj, dk);
    return outside == 0;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool allows(int component) const {
    if (static_cast<unsigned>(component) < static_cast<unsigned>(components)) return true;
    trespass->has_component = 1;
    trespass->component = component;
    return false;
  }

  /// Every range includes 0.
  KOKKOS_FORCEINLINE_FUNCTION static int beyond(int offset, int lower, int upper) {
    return (int{offset < 0} & int{offset < lower}) | (int{offset > 0} & int{offset > upper});
  }
};

}  // namespace halocart::detail
