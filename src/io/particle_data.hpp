#pragma once

// A set's particles on their way into a file, and out of one. All of it is collective.

#include "io/hdf5.hpp"
#include "io/stored_file.hpp"
#include "particles/particle_state.hpp"

namespace halocart::detail {

/// This rank's run of a set, in the order of the ids.
struct SortedParticles {
  explicit SortedParticles(const AnyParticles& particles);

  /// Puts a box of that run into `to`, for one of `stored.columns`. Not collective.
  void pack(std::size_t column, const Box& box, std::byte* to) const;
  /// Returns the checksum of what it wrote. A failed transfer aborts the job.
  [[nodiscard]] std::uint64_t write(const GridState& grid, std::size_t column, hid_t dataset,
                                    const Path& path) const;

  ParticlesInfo stored;
  Box share;
  Rows rows;
  std::vector<int> sources;  ///< for each stored column, its place in a row
};

/// Throws Error unless the file has the set with these properties, and DamagedFile unless it is
/// sound.
const ParticlesInfo& verified_particles(const StoredFile& file, const AnyParticles& particles);
/// Those particles, in a new set.
ParticleState load_particles(const StoredFile& file, const ParticlesInfo& stored,
                             const AnyParticles& like);

}  // namespace halocart::detail
