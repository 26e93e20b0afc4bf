#pragma once

// Explicit Runge-Kutta methods for du/dt = F(u, t) that need one field of memory beside u.

#include <array>

#include <halocart/detail/base/build.hpp>

namespace halocart::runge_kutta {

/// A method is a list of stages. With `change = dt * F(u, t + time * dt)`, each does
///
///     new memory = kept * memory + gain * change
///     new u      = u + length * new memory - back * memory
///
/// A first stage does not look at the memory, so a checkpoint need not hold it.
struct Stage {
  double kept, gain, length, back;
  double time;

  /// Updates the memory, and returns the new `u`.
  template <class T>
  HALOCART_INLINE_EVERYWHERE T operator()(T u, T& memory, T change) const {
    const T old = kept == 0 ? T{} : memory;
    memory = old * static_cast<T>(kept) + change * static_cast<T>(gain);
    return u + (memory * static_cast<T>(length) - old * static_cast<T>(back));
  }
};

/// First order.
inline constexpr std::array euler{Stage{0, 1, 1, 0, 0}};

// Second and third order (Shu and Osher, 1988). They keep any bound that a step of `euler` of the
// same length keeps, as limiters need. Their memory is the way that u has come in this step.
inline constexpr std::array ssp2{Stage{0, 1, 1, 0, 0}, Stage{0.5, 0.5, 1, 1, 1}};
inline constexpr std::array ssp3{Stage{0, 1, 1, 0, 0}, Stage{0.25, 0.25, 1, 1, 1},
                                 Stage{2.0 / 3, 2.0 / 3, 1, 1, 0.5}};

/// Third order (Williamson, 1980). In this and the next, `gain` is 1 and `back` is 0.
inline constexpr std::array low_storage3{Stage{0, 1, 1.0 / 3, 0, 0},
                                         Stage{-5.0 / 9, 1, 15.0 / 16, 0, 1.0 / 3},
                                         Stage{-153.0 / 128, 1, 8.0 / 15, 0, 0.75}};

/// Fourth order in five stages (Carpenter and Kennedy, 1994).
inline constexpr std::array low_storage4{
    Stage{0, 1, 1432997174477.0 / 9575080441755, 0, 0},
    Stage{-567301805773.0 / 1357537059087, 1, 5161836677717.0 / 13612068292357, 0,
          1432997174477.0 / 9575080441755},
    Stage{-2404267990393.0 / 2016746695238, 1, 1720146321549.0 / 2090206949498, 0,
          2526269341429.0 / 6820363962896},
    Stage{-3550918686646.0 / 2091501179385, 1, 3134564353537.0 / 4481467310338, 0,
          2006345519317.0 / 3224310063776},
    Stage{-1275806237668.0 / 842570457699, 1, 2277821191437.0 / 14882151754819, 0,
          2802321613138.0 / 2924317926251}};

}  // namespace halocart::runge_kutta
