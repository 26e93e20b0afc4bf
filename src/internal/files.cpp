#include "internal/files.hpp"

#include "geometry/axis_remap.hpp"
#include "io/resampled.hpp"

namespace halocart::internal {

Mismatch mismatch_of(const Path& checkpoint, const Grid& grid) {
  try {
    const detail::Axes stored = detail::axes_of(read_metadata(checkpoint));
    const detail::Axes& own = detail::state_of(grid).geometry.axes;
    if (detail::other_domain(stored, own)) return Mismatch::domain;
    return std::ranges::equal(stored, own, detail::have_same_cells) ? Mismatch::none
                                                                    : Mismatch::cells;
  } catch (const Error&) {
    return Mismatch::none;
  }
}

bool lacks_particles(const Path& checkpoint, const std::string& name) {
  try {
    return std::ranges::count(read_metadata(checkpoint).particles, name, &ParticlesInfo::name) == 0;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace halocart::internal
