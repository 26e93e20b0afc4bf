#include "field/layout.hpp"

#include <halocart/detail/base/build.hpp>

#include "base/boxes.hpp"
#include "base/text.hpp"
#include "geometry/staggering.hpp"

namespace halocart::detail {
namespace {

/// A distance of an odd number of cache lines puts consecutive rows or planes into different cache
/// sets. Only multiples of 4 lines and more do harm, and short distances are not worth the memory.
Index off_powers_of_two(Index distance, Index line, Index shortest) {
  const Index lines = ceil_div(distance, line);
  return (lines >= shortest && lines % 4 == 0 ? lines + 1 : lines) * line;
}

void require_distinct_places(const Strides& strides, const Box& box, int components) {
  const Strides counts{box.extent(0), box.extent(1), box.extent(2), components};
  std::array order{0, 1, 2, 3};
  std::ranges::sort(order, {}, [&](int axis) { return strides[axis]; });
  Index spanned = 1;
  for (const int axis : order) {
    if (counts[axis] == 1) continue;
    if (strides[axis] < spanned) {
      fail("the strides ", strides[0], ", ", strides[1], ", ", strides[2], ", ", strides[3],
           " leave no room for ", size_text(box.extents()), " values, ghosts included, with ",
           components, components == 1 ? " component" : " components");
    }
    spanned += strides[axis] * (counts[axis] - 1);
  }
}

}  // namespace

Layout::Layout(const Box& values) : block(values), own{{}, values.extents()}, held(own) {}

void Layout::surround(const Geometry& geometry, const Parts& part, const Halo& halo) {
  const Box cells = geometry.split.block(part);
  allocated = within_walls = held;
  for (int axis = 0; axis < 3; ++axis) {
    if (collapsed[axis]) continue;
    const GridAxis& along = geometry.axes[axis];
    at_wall[axis] = {!along.periodic() && cells.lower[axis] == 0,
                     !along.periodic() && cells.upper[axis] == along.cells()};
    for (int side = 0; side < 2; ++side) {
      at_neighbour[axis][side] = geometry.split.divides(axis) && !at_wall[axis][side];
    }
    allocated.lower[axis] -= halo[axis];
    allocated.upper[axis] += halo[axis];
    if (!at_wall[axis][0]) within_walls.lower[axis] = allocated.lower[axis];
    if (!at_wall[axis][1]) within_walls.upper[axis] = allocated.upper[axis];
  }
}

Layout::Layout(const Geometry& geometry, const Parts& part, const WrapOptions& options,
               const std::optional<Widths>& sides)
    : Layout(geometry.values(options.location, part)) {
  for (int axis = 0; axis < 3; ++axis) {
    if (options.shared_faces && geometry.can_share(options.location, axis))
      held.upper[axis] = geometry.split.block(part).extent(axis) + 1;
    collapsed[axis] = geometry.is_flat(axis) && options.halo[axis] == 0 &&
                      (!sides || (*sides)[axis] == std::array{0, 0});
  }
  surround(geometry, part, options.halo);
  for (int axis = 0; axis < 3 && sides; ++axis) {
    allocated.lower[axis] = at_wall[axis][0] ? 0 : -(*sides)[axis][0];
    allocated.upper[axis] = held.upper[axis] + (at_wall[axis][1] ? 0 : (*sides)[axis][1]);
    within_walls = allocated;
  }
  strides = options.layout.strides;
  if (strides == Strides{}) strides = dense_strides(allocated.extents());
  require_distinct_places(strides, allocated, options.components);
  for (int axis = 0; axis < 3; ++axis) {
    if (collapsed[axis]) strides[axis] = 0;
  }
  origin = -offset_of(allocated.lower, strides);
}

Layout::Layout(const Geometry& geometry, const Parts& part, const FieldOptions& options,
               int value_bytes)
    : Layout(geometry.values(options.location, part)) {
  for (int axis = 0; axis < 3; ++axis) collapsed[axis] = geometry.is_flat(axis);
  surround(geometry, part, options.halo);
  for (int axis = 0; axis < 3; ++axis) {
    // For stencils that write a field with a value on the wall; see Reach::overhang.
    if (at_wall[axis][1] && !on_faces(options.location, axis)) ++allocated.upper[axis];
  }
  tabulated = allocated;

  const Index line = cache_line / value_bytes;
  aligned = own.extent(0) >= 2 * line;
  // A row's lower ghosts lie in the padding of the row before.
  const Index row =
      aligned ? off_powers_of_two(allocated.extent(0), line, 32) : allocated.extent(0);
  const Index plane =
      aligned ? off_powers_of_two(row * allocated.extent(1), line, 64) : row * allocated.extent(1);
  const Index component = off_powers_of_two(plane * allocated.extent(2), line, 64);
  strides = {1, collapsed[1] ? 0 : row, collapsed[2] ? 0 : plane, component};
  const Index lead = round_up(-allocated.lower[0], line);
  origin = lead - allocated.lower[1] * row - allocated.lower[2] * plane;
  size = lead + component * options.components;
}

}  // namespace halocart::detail
