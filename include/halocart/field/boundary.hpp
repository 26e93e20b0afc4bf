#pragma once

// Wall conditions, for Field::set_boundary.
//
// `g` is a constant, or a host function of Position that is evaluated when the condition is set. It
// sees the coordinates of points in the wall's plane, also of those a halo's width beyond another
// wall, and the indices of the nearest stored value.

#include <utility>

#include <halocart/base/box.hpp>
#include <halocart/base/kokkos.hpp>
#include <halocart/field/wall.hpp>

namespace halocart {
namespace detail {

template <class T, class Kernel>
struct CustomGhost;

template <WallKind Kind, class Given>
struct Condition {
  Given given;
  WallForm form{Kind};
};

}  // namespace detail

/// The value on the wall is `g`. A ghost is `2g` minus its mirror image, and a value that is stored
/// on the wall is `g` after every write.
template <class G>
detail::Condition<detail::WallKind::dirichlet, G> dirichlet(G g) {
  return {std::move(g)};
}

/// The outward gradient is `g`. A ghost is its mirror image plus `g` times their distance.
template <class G>
detail::Condition<detail::WallKind::neumann, G> neumann(G g) {
  return {std::move(g)};
}

/// `a` times the value on the wall, plus `b` times the outward gradient, is `g`. `a` and `b` must
/// not both be 0, nor differ in sign. It is not for fields of integers.
template <class G>
detail::Condition<detail::WallKind::robin, G> robin(double a, double b, G g) {
  return {std::move(g), {detail::WallKind::robin, a, b}};
}

/// A ghost is `kernel(Inner<T> inner, int depth, Position ghost)`, a device function. The first
/// ghost has depth 1. The position has the ghost's coordinates and the indices of the nearest
/// value.
template <class Kernel>
detail::Condition<detail::WallKind::custom, Kernel> custom(Kernel kernel) {
  return {std::move(kernel)};
}

/// The values on the line that runs inward from a ghost.
template <class T>
class Inner {
 public:
  /// The n-th value from the wall, of the ghost's own component. The first is 0. Reading beyond the
  /// block that touches the wall aborts the job.
  KOKKOS_INLINE_FUNCTION T operator()(int n = 0) const {
    if (n < 0 || n >= count_) {
      Kokkos::abort(
          "halocart: a custom wall reads a value that the block at the wall does not hold; use "
          "fewer ranks across that wall's axis\n");
    }
    return first_[n * step_ + component_ * component_step_];
  }

  /// The same line in another component.
  KOKKOS_INLINE_FUNCTION Inner operator[](int component) const {
    if (component < 0 || component >= components_)
      Kokkos::abort("halocart: a custom wall reads a component that its field does not have\n");
    return {first_, step_, component_step_, component, components_, count_};
  }

 private:
  template <class Value, class Kernel>
  friend struct detail::CustomGhost;
  KOKKOS_INLINE_FUNCTION Inner(const T* first, Index step, Index component_step, int component,
                               int components, Index count)
      : first_(first),
        step_(step),
        component_step_(component_step),
        component_(component),
        components_(components),
        count_(count) {}

  const T* first_;
  Index step_;
  Index component_step_;
  int component_;
  int components_;
  Index count_;
};

}  // namespace halocart
