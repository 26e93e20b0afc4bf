#include "internal/files.hpp"

#include "geometry/axis_remap.hpp"
#include "io/resampled.hpp"

namespace halocart::internal {

bool has_other_cells(const Path& checkpoint, const Grid& grid) {
  try {
    const detail::Axes stored = detail::axes_of(read_metadata(checkpoint));
    const detail::Axes& own = detail::state_of(grid).geometry.axes;
    return !detail::other_domain(stored, own) &&
           !std::ranges::equal(stored, own, detail::have_same_cells);
  } catch (const Error&) {
    return false;
  }
}

}  // namespace halocart::internal
