// What the Fortran module needs beyond the C interface. halocart_c.f90 declares these.

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <thread>

#include "base/boxes.hpp"
#include "bindings/handles.hpp"
#include "field/field_state.hpp"
#include "grid/periods.hpp"

using namespace halocart;
using namespace halocart::detail;

/// By x, y, z and the component.
struct FortranArray {
  std::byte* base;
  int type;
  std::array<Index, 4> lower, extents, strides;
};

namespace {

constexpr int absent = -std::numeric_limits<int>::max();

/// The standard ABI of MPI 5 has no MPI_Comm_f2c.
MPI_Comm communicator_of(int fortran_handle) {
#if MPI_VERSION >= 5
  return MPI_Comm_fromint(fortran_handle);
#else
  return MPI_Comm_f2c(fortran_handle);
#endif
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

/// Takes the dimensions of a Cartesian communicator for the grid's first `axes` axes, in order.
void take_periods(const Topology& topology, int axes, GridOptions& options) {
  if (std::ssize(topology.periods) != axes) {
    fail("the communicator has periods in some of its ", topology.periods.size(),
         " dimensions, but the grid has ", axes,
         " axes; say which of those are periodic with `periodic`");
  }
  for (int axis = 0; axis < axes; ++axis) options.periodic[axis] = topology.periods[axis] != 0;
}

/// A code may number the dimensions of its communicator from z. Collective.
void require_axes_in_order(const Topology& topology, const GridState& grid) {
  agree(grid.graph, [&] {
    if (std::ranges::count(topology.periods, 0) == 0 ||
        std::ranges::equal(topology.coordinates,
                           std::span(grid.part).first(topology.periods.size())))
      return;
    fail(
        "the blocks do not follow the communicator's dimensions in the order x, y, z, so its "
        "periods "
        "cannot be matched to the axes; say which of those are periodic with `periodic`");
  });
}

}  // namespace

/// What a later array must agree with, and where in it the field starts.
struct FortranWrapping {
  FortranArray array;
  Index corner;  ///< in bytes
};

extern "C" {

/// Prints the last message, mostly once, and ends the job.
void halocart_fortran_stop() {
  if (!mpi_running()) {
    std::fprintf(stderr, "halocart: %s\n", halocart_message());
    std::exit(1);
  }
  if (rank_in(MPI_COMM_WORLD) != 0) std::this_thread::sleep_for(std::chrono::seconds(2));
  abort_job(halocart_message());
}

halocart_status halocart_fortran_fail(const char* message) {
  return guarded([&] { fail(message); });
}

/// Turns an error on any rank of `grid` into the same one on all. Without a grid, the ranks are
/// those of `comm`, if that is given. Collective.
halocart_status halocart_fortran_agree(halocart_status status, const GridState* grid,
                                       const int* comm) {
  if (!mpi_running() || (grid == nullptr && comm == nullptr)) return status;
  MPI_Comm ranks = grid != nullptr ? grid->graph : communicator_of(*comm);
  if (ranks == MPI_COMM_NULL) return status;
  return guarded([&] {
    agree(ranks, [&] {
      if (status != HALOCART_OK) fail(halocart_message());
    });
  });
}

const GridState* halocart_fortran_state(const halocart_grid* grid) {
  return grid != nullptr ? &state_of(grid->grid) : nullptr;
}

/// What the owners of points must agree on before they combine numbers. Collective.
halocart_status halocart_fortran_require_owned(const halocart_probes* handle, int width,
                                               Index size) {
  return guarded([&] {
    const Index owned = std::ssize(given(handle, "set of probes")->probes.owned_indices());
    MPI_Comm ranks = state_of(handle->grid.grid).graph;
    int widest = size > 0 ? width : 0;
    MPI_Allreduce(MPI_IN_PLACE, &widest, 1, MPI_INT, MPI_MAX, ranks);
    agree(ranks, [&] {
      if (size == owned * width && (size == 0 || width == widest)) return;
      fail("on a rank that owns ", owned, " points, the values need the shape (",
           std::max(widest, 1), ", ", owned, ")");
    });
  });
}

/// `first` and `last` count from 1, and are null for a new split. The first `open_axes` axes take
/// their periods from the communicator.
halocart_status halocart_fortran_grid(int comm, const halocart_grid_options* options, int open_axes,
                                      const int* first, const int* last, halocart_grid** grid) {
  return guarded([&] {
    if (!mpi_running()) fail("a grid needs MPI running; call MPI_Init first");
    Box block;
    for (int axis = 0; axis < 3 && first != nullptr; ++axis)
      block = with_range(block, axis, Index{first[axis]} - 1, last[axis]);
    MPI_Comm ranks = communicator_of(comm);
    GridOptions chosen = grid_options_of(*options);
    const std::optional<Topology> topology =
        open_axes > 0 && ranks != MPI_COMM_NULL ? periodic_topology(ranks) : std::nullopt;
    if (topology) take_periods(*topology, open_axes, chosen);
    std::unique_ptr<halocart_grid> made(
        make_grid(ranks, chosen, first != nullptr ? &block : nullptr, Counting::from_one));
    if (topology && first != nullptr) require_axes_in_order(*topology, state_of(made->grid));
    *grid = made.release();
  });
}

/// `options` has the location, and the flags. `problem` is empty, or what is wrong with the array.
halocart_status halocart_fortran_wrap(const halocart_grid* handle, const char* name,
                                      const char* problem, const int* ghosts, const int* first,
                                      const halocart_field_options* options,
                                      FortranWrapping* wrapping, halocart_field** field) {
  return guarded([&] {
    const FortranArray& array = wrapping->array;
    const GridState& grid = state_of(given(handle, "grid")->grid);
    WrapOptions wrap{.location = static_cast<Location>(options->location),
                     .components = static_cast<int>(array.extents[3]),
                     .shared_faces = options->shared_faces != 0};
    const Layout layout(grid.geometry, grid.part, wrap);
    Room room{};
    agree(grid.graph, [&] {
      const std::vector<int>& callers = *handle->callers_ranks;
      const int rank = callers.empty() ? grid.rank : callers[grid.rank];
      if (*problem != 0) fail("on rank ", rank, ", the array of field '", name, "' ", problem);
      try {
        room = room_around(array, layout, wrap.location, ghosts, first);
      } catch (const Error& error) {
        fail("on rank ", rank, ", the array ", bounds_text(array), " of field '", name, "' ",
             error.what(), " the block of ", size_text(layout.held.extents()),
             " values and its ghosts");
      }
    });
    const Widths sides = agreed_sides(grid, layout, room, ghosts, name);
    const ValueType type = array.type == HALOCART_FLOAT ? ValueType::float32 : ValueType::float64;
    wrap.layout = {array.strides, options->on_device != 0 ? Memory::device : Memory::host};
    wrapping->corner = 0;
    for (int axis = 0; axis < 3; ++axis) {
      wrap.halo.widths[axis] = std::ranges::min(sides[axis]);
      const Index skipped = room[axis][0] - (layout.at_wall[axis][0] ? 0 : sides[axis][0]);
      wrapping->corner += skipped * array.strides[axis] * info(type).bytes;
    }
    *field = new halocart_field(
        wrap_array(handle->grid, name, type, array.base + wrapping->corner, wrap, sides));
  });
}

/// An array without ghosts must have the block's shape, unless it is a plain list.
halocart_status halocart_fortran_require_shape(const halocart_field* field, int rank,
                                               const Index* shape) {
  return guarded([&] {
    const auto [nx, ny, nz] = given(field, "field")->block().extents();
    std::vector<Index> needed{nx, ny, nz, field->components()};
    std::vector<Index> has(shape, shape + rank);
    std::erase(needed, 1);
    std::erase(has, 1);
    if (rank > 1 && has != needed) {
      fail("field '", field->name(), "' needs an array of the shape (", nx, ", ", ny, ", ", nz,
           ", ", field->components(), "), without ghosts; extents of 1 may be left out");
    }
  });
}

halocart_status halocart_fortran_rebind(const halocart_field* field,
                                        const FortranWrapping* wrapping,
                                        const FortranArray* array) {
  return guarded([&] {
    FieldState& state = state_of(*given(field, "field"));
    const FortranArray& old = wrapping->array;
    if (state.wrapped && (array->base == nullptr || array->type != old.type ||
                          array->extents != old.extents || array->strides != old.strides))
      fail("field '", state.name,
           "' can move only to an array of the same kind, shape and strides");
    rebind(state, array->base + wrapping->corner);
  });
}

}  // extern "C"
