// What the Fortran module needs beyond the C interface. halocart_c.f90 declares these.

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <thread>

#include "base/boxes.hpp"
#include "bindings/handles.hpp"
#include "field/field_state.hpp"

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

std::string bounds_text(const FortranArray& array) {
  const auto range = [&](int axis) {
    return text(array.lower[axis], ":", array.lower[axis] + array.extents[axis] - 1);
  };
  return text("(", range(0), ", ", range(1), ", ", range(2), ")");
}

/// Where a block lies in an array.
struct Placement {
  Index3 below{};  ///< the elements before it
  std::array<int, 3> ghosts{};
};

/// What `ghosts` and `first` leave open follows from the array's size.
Placement place(const FortranArray& array, const Index3& held, const int* ghosts,
                const int* first) {
  Placement placement;
  for (int axis = 0; axis < 3; ++axis) {
    const Index spare = array.extents[axis] - held[axis];
    const Index below = first[axis] != absent ? first[axis] - array.lower[axis] : spare / 2;
    const Index room = std::min(below, spare - below);
    if (room < 0 || (ghosts[axis] != absent && ghosts[axis] > room))
      fail("is too small along ", axis_names[axis], " for");
    if (first[axis] == absent && spare % 2 != 0)
      fail("has an odd number of ghosts along ", axis_names[axis],
           ", unless it needs another location or shared_faces. Give `first`, to place");
    placement.below[axis] = below;
    placement.ghosts[axis] =
        ghosts[axis] != absent ? ghosts[axis] : static_cast<int>(std::min<Index>(room, max_halo));
  }
  return placement;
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

/// `first` and `last` count from 1, and are null for a new split.
halocart_status halocart_fortran_grid(MPI_Fint comm, const halocart_grid_options* options,
                                      const int* first, const int* last, halocart_grid** grid) {
  return guarded([&] {
    if (!mpi_running()) fail("a grid needs MPI running; call MPI_Init first");
    Box block;
    for (int axis = 0; axis < 3 && first != nullptr; ++axis)
      block = with_range(block, axis, Index{first[axis]} - 1, last[axis]);
    *grid = make_grid(MPI_Comm_f2c(comm), grid_options_of(*options),
                      first != nullptr ? &block : nullptr, Counting::from_one);
  });
}

/// `options` has the location, and the flags.
halocart_status halocart_fortran_wrap(const halocart_grid* handle, const char* name,
                                      const int* ghosts, const int* first,
                                      halocart_field_options* options, FortranWrapping* wrapping,
                                      halocart_field** field) {
  const FortranArray& array = wrapping->array;
  const halocart_status status = guarded([&] {
    const GridState& grid = state_of(given(handle, "grid")->grid);
    Placement placement;
    agree(grid.graph, [&] {
      const WrapOptions wrap{.location = static_cast<Location>(options->location & HALOCART_NODE),
                             .shared_faces = options->shared_faces != 0};
      const Index3 held = Layout(grid.geometry, grid.part, wrap).held.extents();
      const int rank =
          handle->callers_ranks->empty() ? grid.rank : (*handle->callers_ranks)[grid.rank];
      if (array.base == nullptr)
        fail("on rank ", rank, ", field '", name,
             "' needs an allocated array of 2 to 4 dimensions that is not empty");
      try {
        placement = place(array, held, ghosts, first);
      } catch (const Error& error) {
        fail("on rank ", rank, ", the array ", bounds_text(array), " of field '", name, "' ",
             error.what(), " the block of ", size_text(held), " values and its ghosts");
      }
    });
    MPI_Allreduce(placement.ghosts.data(), options->halo, 3, MPI_INT, MPI_MIN, grid.graph);
    options->type = array.type;
    options->components = static_cast<int>(array.extents[3]);
    std::ranges::copy(array.strides, options->strides);
    wrapping->corner = 0;
    for (int axis = 0; axis < 3; ++axis) {
      wrapping->corner += (placement.below[axis] - options->halo[axis]) * array.strides[axis] *
                          (array.type == HALOCART_FLOAT ? 4 : 8);
    }
  });
  if (status != HALOCART_OK) return status;
  return halocart_field_wrap(handle, name, array.base + wrapping->corner, options, field);
}

halocart_status halocart_fortran_rebind(const halocart_field* field,
                                        const FortranWrapping* wrapping,
                                        const FortranArray* array) {
  return guarded([&] {
    FieldState& state = state_of(*given(field, "field"));
    const FortranArray& old = wrapping->array;
    if (state.wrapped &&
        (array->type != old.type || array->extents != old.extents || array->strides != old.strides))
      fail("field '", state.name,
           "' can move only to an array of the same kind, shape and strides");
    rebind(state, array->base + wrapping->corner);
  });
}

}  // extern "C"
