#pragma once

// What a kernel sees of a field. Both types are small, and meant to be taken by value.

#include <halocart/base/box.hpp>
#include <halocart/base/kokkos.hpp>
#include <halocart/stencil/steps.hpp>

namespace halocart {
namespace detail {

#ifdef HALOCART_CHECKED
/// Whether the argument declared this access. A refused one is recorded and then made at offset 0,
/// so the kernel runs on and `apply` can throw on every rank.
KOKKOS_INLINE_FUNCTION bool allows(const Guard& guard, int di, int dj, int dk, int component) {
  const bool within = di >= guard.x_lower && di <= guard.x_upper && dj >= guard.y_lower &&
                      dj <= guard.y_upper && dk >= guard.z_lower && dk <= guard.z_upper &&
                      component >= 0 && component < guard.components;
  if (within && (guard.diagonals || int{di != 0} + int{dj != 0} + int{dk != 0} <= 1)) return true;
  if (Kokkos::atomic_exchange(&guard.violation->found, 1) == 0)
    *guard.violation = {1, guard.argument, di, dj, dk, component};
  return false;
}
#else
KOKKOS_FORCEINLINE_FUNCTION bool allows(const Guard& /*guard*/, int /*di*/, int /*dj*/, int /*dk*/,
                                        int /*component*/) {
  return true;
}
#endif

template <class Argument>
struct Cursor;

}  // namespace detail

/// Reads a field around the current point: `f(di, dj, dk)`, or `f[c](di, dj, dk)`.
template <class T>
class In {
 public:
  KOKKOS_FORCEINLINE_FUNCTION T operator()() const { return *point_; }
  KOKKOS_FORCEINLINE_FUNCTION T operator()(int di, int dj, int dk) const {
    return allows(steps_, di, dj, dk, 0)
               ? point_[di + dj * steps_.y + dk * steps_.z + ring_.turn(dk)]
               : *point_;
  }
  KOKKOS_FORCEINLINE_FUNCTION In operator[](int component) const {
    return {allows(steps_, 0, 0, 0, component) ? point_ + component * steps_.component : point_,
            steps_, ring_};
  }

 private:
  template <class Argument>
  friend struct detail::Cursor;
  KOKKOS_FORCEINLINE_FUNCTION In(const T* point, const detail::Steps& steps,
                                 const detail::Ring& ring)
      : point_(point), steps_(steps), ring_(ring) {}

  const T* point_;
  detail::Steps steps_;
  detail::Ring ring_;
};

/// The value at the current point, to assign: `f()`, or `f[c]()`.
template <class T>
class Out {
 public:
  KOKKOS_FORCEINLINE_FUNCTION T& operator()() const { return *point_; }
  KOKKOS_FORCEINLINE_FUNCTION Out operator[](int component) const {
    return {allows(steps_, 0, 0, 0, component) ? point_ + component * steps_.component : point_,
            steps_};
  }

 private:
  template <class Argument>
  friend struct detail::Cursor;
  KOKKOS_FORCEINLINE_FUNCTION Out(T* point, const detail::Steps& steps)
      : point_(point), steps_(steps) {}

  T* point_;
  detail::Steps steps_;
};

}  // namespace halocart
