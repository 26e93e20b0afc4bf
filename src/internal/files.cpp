#include "internal/files.hpp"

#include "geometry/axis_remap.hpp"
#include "io/resampled.hpp"

namespace halocart::internal {

bool has_other_cells(const Path& checkpoint, const Grid& grid) {
  try {
    return !std::ranges::equal(detail::axes_of(read_metadata(checkpoint)),
                               detail::state_of(grid).geometry.axes, detail::have_same_cells);
  } catch (const Error&) {
    return false;
  }
}

}  // namespace halocart::internal
