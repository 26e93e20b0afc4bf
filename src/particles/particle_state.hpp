#pragma once

// What is behind a handle of particles, and the calls that move them between a device and the host.

#include <halocart/detail/particles/columns.hpp>
#include <halocart/particles/any_particles.hpp>

#include "particles/rows.hpp"

namespace halocart::detail {

struct ParticleCoupling;

/// The particles of a rank have *places* from 0 up to `own`. No result depends on their order.
struct ParticleState {
  Grid handle;
  GridState& grid;
  std::string name;
  std::vector<std::string> properties;
  ParticleOptions options;
  std::array<int, 3> velocity_columns{};  ///< 0 for none

  Buffer memory{};
  Index capacity = 0;
  Index own = 0;
  /// The places of those that the last kernel has removed, or moved out of the block. They are left
  /// only after an Error.
  std::vector<Index> strays{};
  int kernels_until_look = 0;  ///< at whether they should be sorted

  // Alike on every rank.
  Index count = 0;
  std::int64_t next_id = 0;
  Index lost = 0;
  bool is_settled = true;  ///< no rank has strays

  Buffer marked{};  ///< room for `capacity` places
  SharedBuffer counters{};
  SharedBuffer staged_places{}, staged_rows{};
  std::shared_ptr<ParticleCoupling> coupling{};

  [[nodiscard]] int width() const { return first_property + static_cast<int>(properties.size()); }
  [[nodiscard]] Columns columns() const {
    return {memory.data(), capacity, static_cast<int>(properties.size())};
  }
};

// None of these is collective.

/// Makes room for so many particles, and keeps those that are there. Throws Error where memory is
/// short.
void reserve_particles(ParticleState& set, Index count);
/// Replaces the particles by those of a settled set with the same properties, which is left unfit
/// for use.
void take_particles(ParticleState& set, ParticleState& from);
/// The first `width` columns of the particles at some places, or at all.
Rows read_rows(ParticleState& set, std::span<const Index> places, int width);
std::vector<Index> all_places(const ParticleState& set);
/// Sets `width` columns from `first_column` on. `numbers` has those of one place `step` after the
/// last's.
void write_rows(ParticleState& set, std::span<const Index> places, const double* numbers,
                Index step, int first_column, int width);

/// An empty list for the next kernels, and what they have put into it, sorted.
MarkList begin_marks(ParticleState& set);
std::vector<Index> end_marks(ParticleState& set);

/// Now and then, puts particles that are near each other into places that are too, for the cache's
/// sake.
void keep_in_order(ParticleState& set);

/// Whether several threads may run a kernel at once, so that it needs atomics.
inline bool kernels_are_parallel() { return fields_on_device() || host_threads() > 1; }

}  // namespace halocart::detail
