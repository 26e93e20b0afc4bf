#pragma once

#include <string_view>

#include <halocart/detail/particles/particle_loop.hpp>
#include <halocart/particles/any_particles.hpp>

namespace halocart {

/// A set of points that move through a grid, where its fields live. Each has a position, an id and
/// some properties, which are doubles. It is always on the rank whose block holds it.
class Particles : public AnyParticles {
 public:
  /// The set starts empty. Collective.
  Particles(const Grid& grid, std::string name, std::vector<std::string> properties = {},
            ParticleOptions options = {})
      : AnyParticles(grid, std::move(name), std::move(properties), std::move(options)) {}

  /// Calls `kernel(Particle)`, a device function, for each particle, in no particular order. Then
  /// it applies the walls and periodic seams, and sends each to its rank. Throws Error where a
  /// position is not finite, or beyond a wall that refuses; the set then takes only kernels, until
  /// one mends that. Collective.
  template <class Kernel>
  void apply(std::string_view label, const Kernel& kernel) const {
    this->reduce(label, kernel);
  }

  /// `reduce(label, reductions..., kernel)` is the same with some of `sum_into`, `min_into` and
  /// `max_into`. For each, the kernel gets an `Out` after the particle.
  template <class First, class... Rest>
  void reduce(std::string_view label, const First& first, const Rest&... rest) const {
    detail::run_last_on(detail::state_of(*this), label, std::tie(first, rest...),
                        std::index_sequence_for<Rest...>{});
  }
};

}  // namespace halocart
