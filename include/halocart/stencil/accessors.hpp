#pragma once

// What a kernel sees of a field. Both types are small, and meant to be taken by value.

#include <halocart/base/box.hpp>
#include <halocart/base/kokkos.hpp>

namespace halocart {
namespace detail {

/// The first access outside what an argument declared.
struct Violation {
  int found;
  int argument;
  int di, dj, dk;
  int component;
};

/// In a checked build, what an argument declared. A refused access is recorded and then made at
/// offset 0, so the kernel runs on and `apply` can throw on every rank.
struct Guard {
#ifdef HALOCART_CHECKED
  int x_lower, y_lower, z_lower, x_upper, y_upper, z_upper;
  bool diagonals;
  int components;
  int argument;
  Violation* violation;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool allows(int di, int dj, int dk, int component) const {
    const bool within = di >= x_lower && di <= x_upper && dj >= y_lower && dj <= y_upper &&
                        dk >= z_lower && dk <= z_upper && component >= 0 && component < components;
    if (within && (diagonals || int{di != 0} + int{dj != 0} + int{dk != 0} <= 1)) return true;
    if (Kokkos::atomic_exchange(&violation->found, 1) == 0) {
      *violation = {1, argument, di, dj, dk, component};
    }
    return false;
  }
#else
  KOKKOS_FORCEINLINE_FUNCTION static bool allows(int /*di*/, int /*dj*/, int /*dk*/,
                                                 int /*component*/) {
    return true;
  }
#endif
};

/// How to get from a value to its neighbours. The step along x is 1.
struct Steps : Guard {
  Index y, z, component;
};

/// For planes in a ring: an offset along z beyond `lowest` or `highest` comes round by `span`. In a
/// field it is all constant zeros, and costs nothing.
struct Ring {
  Index span = 0;
  int lowest = 0, highest = 0;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index turn(int dk) const {
    return dk == 0 ? 0 : dk < 0 ? span * Index{dk < lowest} : -span * Index{dk > highest};
  }
};

template <class Argument>
struct Cursor;

}  // namespace detail

/// Reads a field around the current point: `f(di, dj, dk)`, or `f[c](di, dj, dk)`.
template <class T>
class In {
 public:
  KOKKOS_FORCEINLINE_FUNCTION T operator()() const { return *point_; }
  KOKKOS_FORCEINLINE_FUNCTION T operator()(int di, int dj, int dk) const {
    return steps_.allows(di, dj, dk, 0)
               ? point_[di + dj * steps_.y + dk * steps_.z + ring_.turn(dk)]
               : *point_;
  }
  KOKKOS_FORCEINLINE_FUNCTION In operator[](int component) const {
    return {steps_.allows(0, 0, 0, component) ? point_ + component * steps_.component : point_,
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
    return {steps_.allows(0, 0, 0, component) ? point_ + component * steps_.component : point_,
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
