#pragma once

// What a kernel sees of a field or a table. These types are small, and meant to be taken by value.

#include <cstdint>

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
  /// The value `n` indices away along one axis.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T along(AnyAxis given, int n) const {
    const int axis = given.number;
    if (guard_ != nullptr && (axis < 0 || axis > 2))
      Kokkos::abort("halocart: a kernel reads along an axis other than 0, 1 or 2\n");
    return (*this)(axis == 0 ? n : 0, axis == 1 ? n : 0, axis == 2 ? n : 0);
  }
  KOKKOS_FORCEINLINE_FUNCTION In operator[](int component) const {
    if (guard_ != nullptr && !guard_->allows(component_ + component)) return *this;
    return {point_ + component * steps_.component, steps_,
            has_shapes_ && guard_ != nullptr ? guard_ + component : guard_, has_shapes_,
            component_ + component};
  }

 private:
  template <class Argument>
  friend struct detail::Cursor;
  KOKKOS_FORCEINLINE_FUNCTION In(const T* point, const detail::Steps& steps,
                                 const detail::Guard* guard, bool has_shapes, int component = 0)
      : point_(point),
        steps_(steps),
        guard_(guard),
        has_shapes_(has_shapes),
        component_(component) {}

  const T* point_;
  detail::Steps steps_;
  const detail::Guard* guard_;
  bool has_shapes_;  ///< one for each component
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

/// The entries of a `table`.
template <class T>
class Lookup {
 public:
  KOKKOS_FORCEINLINE_FUNCTION T operator[](Index n) const {
    constexpr Index most = INT32_MAX;
    if (guard_ != nullptr && !guard_->allows(static_cast<int>(n < -most  ? -most
                                                              : n > most ? most
                                                                         : n)))
      return T{};
    return first_[n];
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int size() const { return size_; }

 private:
  template <class Argument>
  friend struct detail::Cursor;
  KOKKOS_FORCEINLINE_FUNCTION Lookup(const T* first, int size, const detail::Guard* guard)
      : first_(first), size_(size), guard_(guard) {}

  const T* first_;
  int size_;
  const detail::Guard* guard_;
};

}  // namespace halocart
