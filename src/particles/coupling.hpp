#pragma once

// What sampling and deposits share.

#include <optional>

#include <halocart/field/field.hpp>

#include "particles/particle_state.hpp"
#include "particles/support_finder.hpp"
#include "probe/interpolator.hpp"

namespace halocart::detail {

/// What a set keeps for its samples and deposits.
struct ParticleCoupling {
  explicit ParticleCoupling(const ParticleState& set);
  /// Made at first use.
  static ParticleCoupling& of(ParticleState& set);

  [[nodiscard]] SupportFinder finder(const ParticleState& set, Location location) const;
  /// No weight reaches 2 to this power, unless a wall's condition makes it.
  [[nodiscard]] int weight_bits(Location location) const;
  /// Makes the particles at some places the points of `interpolator`, and returns their first
  /// columns.
  Rows take_as_probes(ParticleState& set, std::span<const Index> places, int width);

  /// By axis: the coordinates of the centres, and then of the faces.
  std::array<std::array<Table<double>, 2>, 3> nodes;
  std::array<std::array<Table<Gap>, 2>, 3> gaps;
  std::array<std::array<double, 2>, 3> largest_weights{};
  std::array<double, 3> tolerances{};
  Interpolator interpolator;
  /// By location: the two words of each value's exact sum.
  std::array<std::optional<Field<std::int64_t>>, 8> sums;
  Table<double> amounts;
};

/// Throws Error unless the field is on the set's grid, and stores each value once.
void require_coupled(std::string_view call, const ParticleState& set, const FieldState& field);

}  // namespace halocart::detail
