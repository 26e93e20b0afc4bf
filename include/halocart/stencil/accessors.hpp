#pragma once

// What a kernel sees of a field. Both types are small, and meant to be taken by value.

#include <halocart/base/box.hpp>
#include <halocart/base/kokkos.hpp>
#include <halocart/detail/stencil/guard.hpp>
#include <halocart/detail/stencil/sweep.hpp>

namespace halocart {
namespace detail {

template <class Argument>
struct Cursor;

}  // namespace detail

/// Reads a field around the current point: `f(di, dj, dk)`, or `f[c](di, dj, dk)`.
template <class T>
class In {
 public:
  KOKKOS_FORCEINLINE_FUNCTION T operator()() const { return *point_; }
  KOKKOS_FORCEINLINE_FUNCTION T operator()(int di, int dj, int dk) const {
    if (guard_ != nullptr && !guard_->allows(di, dj, dk)) return *point_;
    return point_[di + dj * steps_.y + dk * steps_.z];
  }
  KOKKOS_FORCEINLINE_FUNCTION In operator[](int component) const {
    if (guard_ != nullptr && !guard_->allows(component_ + component)) return *this;
    return {point_ + component * steps_.component, steps_, guard_, component_ + component};
  }

 private:
  template <class Argument>
  friend struct detail::Cursor;
  KOKKOS_FORCEINLINE_FUNCTION In(const T* point, const detail::Steps& steps,
                                 const detail::Guard* guard, int component = 0)
      : point_(point), steps_(steps), guard_(guard), component_(component) {}

  const T* point_;
  detail::Steps steps_;
  const detail::Guard* guard_;
  int component_;
};

/// The value at the current point, to assign: `f()`, or `f[c]()`.
template <class T>
class Out {
 public:
  KOKKOS_FORCEINLINE_FUNCTION T& operator()() const { return *point_; }
  KOKKOS_FORCEINLINE_FUNCTION Out operator[](int component) const {
    if (guard_ != nullptr && !guard_->allows(component_ + component)) return *this;
    return {point_ + component * step_, step_, guard_, component_ + component};
  }

 private:
  template <class Argument>
  friend struct detail::Cursor;
  KOKKOS_FORCEINLINE_FUNCTION Out(T* point, Index step, const detail::Guard* guard,
                                  int component = 0)
      : point_(point), step_(step), guard_(guard), component_(component) {}

  T* point_;
  Index step_;  ///< to the next component
  const detail::Guard* guard_;
  int component_;
};

}  // namespace halocart
