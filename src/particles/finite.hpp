#pragma once

#include <optional>
#include <string>

#include <halocart/particles/any_particles.hpp>

namespace halocart::detail {

/// Names the first particle with a property that is NaN or infinite, if there is one. Collective.
std::optional<std::string> find_non_finite(const AnyParticles& particles);
/// The same for the properties from one number up to another.
std::optional<std::string> find_non_finite(ParticleState& set, int from, int to);

}  // namespace halocart::detail
