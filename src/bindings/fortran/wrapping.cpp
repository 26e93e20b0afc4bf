// Finds where a field lies in a Fortran array.

#include <limits>

#include "bindings/fortran/support.h"
#include "bindings/handles.hpp"
#include "bindings/mirrors.hpp"

using namespace halocart;
using namespace halocart::detail;

namespace {

constexpr int absent = -std::numeric_limits<int>::max();

/// By x, y, z and the component. Its strides count values.
struct FortranArray {
  std::array<Index, 4> lower{1, 1, 1, 1}, extents{1, 1, 1, 1}, strides{};
};

/// The words of an Error follow "the array of field 'u'".
FortranArray by_axes(const halocart_fortran_wrapping& wrapping,
                     const halocart_fortran_array& array) {
  const int extra = array.rank - wrapping.axes;
  if (extra < (wrapping.components_first != 0 ? 1 : 0) || extra > 2)
    fail("needs one dimension for each axis of the grid, and may have one or two for components");
  if (array.base == nullptr) fail("is empty, or not allocated");
  if (array.misplaced != 0)
    fail("is a component of an array of derived type, which this compiler cannot pass");
  const int bytes = info(type_of(array.type)).bytes;
  const int first_axis = wrapping.components_first != 0 ? extra : 0;
  FortranArray found;
  for (int d = 0; d < array.rank; ++d) {
    if (array.strides[d] < 0) fail("runs backwards along its dimension ", d + 1);
    if (array.strides[d] % bytes != 0)
      fail("has gaps between its values that are no whole number of values");
    const Index stride = array.strides[d] / bytes;
    if (const int axis = d - first_axis; axis >= 0 && axis < wrapping.axes) {
      found.lower[axis] = array.lower[d];
      found.extents[axis] = array.extents[d];
      found.strides[axis] = stride;
    } else if (array.extents[d] > 1) {
      if (found.extents[3] == 1) found.strides[3] = stride;
      if (stride != found.strides[3] * found.extents[3])
        fail(
            "has gaps between its two dimensions of components; wrap all of the first of them, or "
            "one field for each index of the second");
      found.extents[3] *= array.extents[d];
    }
  }
  if (found.extents[3] > max_components)
    fail("has ", found.extents[3], " components, but the limit is ", max_components);
  return found;
}

std::string bounds_text(const FortranArray& array) {
  const auto range = [&](int axis) {
    return text(array.lower[axis], ":", array.lower[axis] + array.extents[axis] - 1);
  };
  return text("(", range(0), ", ", range(1), ", ", range(2), ")");
}

/// By axis and side: the elements of the array beside the block. Without `first`, the block is in
/// the middle.
using Room = std::array<std::array<Index, 2>, 3>;

/// Bounds such as (-1:n) suggest that the block starts elsewhere than in the middle: at 1, or at
/// its index in the whole grid. Faces and nodes are often counted from one less, and a lower bound
/// of 1 says nothing, since every section has it.
void require_centred(const FortranArray& array, const Layout& layout, int axis, bool staggered) {
  const Index lower = array.lower[axis];
  const Index spare = array.extents[axis] - layout.held.extent(axis);
  const Index middle = lower + spare / 2;
  const std::array usual{Index{1}, layout.block.lower[axis] + 1};
  if (lower == 1 || std::ranges::count(usual, middle) > 0 ||
      (staggered && std::ranges::count(usual, middle + 1) > 0))
    return;
  for (const Index start : usual) {
    if (start < lower || start > lower + spare) continue;
    fail("could hold its first value along ", axis_names[axis], " at index ", start, " or at ",
         middle, ". Give `first`, to place");
  }
}

Room room_around(const FortranArray& array, const Layout& layout, Location location,
                 const int* ghosts, const int* first) {
  Room room{};
  for (int axis = 0; axis < 3; ++axis) {
    const Index spare = array.extents[axis] - layout.held.extent(axis);
    const Index below = first[axis] != absent ? first[axis] - array.lower[axis] : spare / 2;
    room[axis] = {below, spare - below};
    for (int side = 0; side < 2; ++side) {
      if (room[axis][side] < (layout.at_wall[axis][side] ? 0 : std::max(ghosts[axis], 0)))
        fail("is too small along ", axis_names[axis], " for");
    }
    if (first[axis] == absent && spare % 2 != 0) {
      fail("has an odd number of ghosts along ", axis_names[axis],
           ", unless it needs another location or shared_faces. Give `first`, to place");
    }
    if (first[axis] == absent) require_centred(array, layout, axis, on_faces(location, axis));
  }
  return room;
}

/// The ghosts on each side: as given, or all that there is room for, which must then be the same
/// wherever that side is no wall. Collective.
Widths agreed_sides(const GridState& grid, const Layout& layout, const Room& room,
                    const int* ghosts, const char* name) {
  constexpr Index unknown = std::numeric_limits<Index>::max();
  std::array<std::array<Index, 2>, 6> least{};  // and the negated most
  for (int wall = 0; wall < 6; ++wall) {
    const int axis = wall / 2;
    const Index width = ghosts[axis] != absent ? ghosts[axis] : room[axis][wall % 2];
    least[wall] = {width, -width};
    if (layout.at_wall[axis][wall % 2]) least[wall].fill(unknown);
  }
  MPI_Allreduce(MPI_IN_PLACE, least.data(), 12, MPI_INT64_T, MPI_MIN, grid.graph);
  Widths sides{};
  for (int wall = 0; wall < 6; ++wall) {
    const auto [fewest, negated_most] = least[wall];
    if (fewest == unknown) continue;
    if (fewest != -negated_most) {
      fail("the arrays of field '", name, "' have ", fewest, " to ", -negated_most,
           " layers of ghosts ", wall % 2 == 0 ? "below" : "above", " their blocks along ",
           axis_names[wall / 2],
           "; check `first` and the location, or give one number for all ranks as `ghosts`");
    }
    sides[wall / 2][wall % 2] = static_cast<int>(fewest);
  }
  return sides;
}

}  // namespace

halocart_status halocart_fortran_wrap(const halocart_grid* grid, const char* name,
                                      const int* ghosts, const int* first,
                                      const halocart_field_options* options,
                                      halocart_fortran_wrapping* wrapping, halocart_field** field) {
  return guarded([&] {
    const GridState& state = state_of(given(grid, "grid")->grid);
    WrapOptions wrap{.location = static_cast<Location>(options->location),
                     .shared_faces = options->shared_faces != 0};
    const Layout layout(state.geometry, state.part, wrap);
    FortranArray array;
    Room room{};
    agree(state.graph, [&] {
      const std::vector<int>& callers = grid->shared->callers_ranks;
      const int rank = callers.empty() ? state.rank : callers[state.rank];
      try {
        array = by_axes(*wrapping, wrapping->array);
      } catch (const Error& error) {
        fail("on rank ", rank, ", the array of field '", name, "' ", error.what());
      }
      try {
        room = room_around(array, layout, wrap.location, ghosts, first);
      } catch (const Error& error) {
        fail("on rank ", rank, ", the array ", bounds_text(array), " of field '", name, "' ",
             error.what(), " the block of ", size_text(layout.held.extents()),
             " values and its ghosts");
      }
    });
    const Widths sides = agreed_sides(state, layout, room, ghosts, name);
    const ValueType type = type_of(wrapping->array.type);
    wrap.components = static_cast<int>(array.extents[3]);
    wrap.layout = {array.strides, options->on_device != 0 ? Memory::device : Memory::host};
    wrapping->corner = 0;
    for (int axis = 0; axis < 3; ++axis) {
      wrap.halo.widths[axis] = std::ranges::min(sides[axis]);
      const Index skipped = room[axis][0] - (layout.at_wall[axis][0] ? 0 : sides[axis][0]);
      wrapping->corner += skipped * array.strides[axis] * info(type).bytes;
    }
    std::byte* corner = static_cast<std::byte*>(wrapping->array.base) + wrapping->corner;
    *field = new halocart_field(*grid, wrap_or_mirror(grid->grid, name, type, corner, wrap, sides));
  });
}

halocart_status halocart_fortran_rebind(const halocart_field* field,
                                        const halocart_fortran_wrapping* wrapping,
                                        const halocart_fortran_array* array) {
  return guarded([&] {
    const halocart_fortran_array& old = wrapping->array;
    if (state_of(*given(field, "field")).wrapped &&
        (array->base == nullptr || array->misplaced != 0 || array->type != old.type ||
         !std::ranges::equal(array->extents, old.extents) ||
         !std::ranges::equal(array->strides, old.strides)))
      fail("field '", field->name(),
           "' can move only to an array of the same kind, shape and strides");
    rebind_or_mirror(state_of(idle(field)),
                     static_cast<std::byte*>(array->base) + wrapping->corner);
  });
}
