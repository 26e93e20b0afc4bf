// Whether a Fortran array has the type and shape that its use needs. The C interface checks only
// its length.

#include <numeric>

#include "base/boxes.hpp"
#include "bindings/fortran/support.h"
#include "bindings/handles.hpp"
#include "field/field_state.hpp"

using namespace halocart;
using namespace halocart::detail;

namespace {

Index product_of(std::span<const Index> extents) {
  return std::reduce(extents.begin(), extents.end(), Index{1}, std::multiplies());
}

/// Extents of 1 may be left out, and the components may take several dimensions.
bool has_shape(const halocart_fortran_array& array, const Box& box, Index components) {
  const Index3 extents = box.extents();
  std::vector<Index> needed(extents.begin(), extents.end());
  std::vector<Index> has(array.extents, array.extents + array.rank);
  std::erase(needed, 1);
  std::erase(has, 1);
  return array.rank <= 1 || (std::ranges::mismatch(needed, has).in1 == needed.end() &&
                             product_of(has) == box.count() * components);
}

}  // namespace

halocart_status halocart_fortran_check_values(const halocart_field* field,
                                              const halocart_fortran_array* array,
                                              const int* root) {
  return guarded([&] {
    const FieldState& state = state_of(*given(field, "field"));
    if (type_of(array->type) != state.type) {
      fail("field '", state.name,
           "' and the array hold different kinds of value: ", info(state.type).name, " and ",
           info(type_of(array->type)).name);
    }
    if (root != nullptr && grid_rank_of(*field, *root) != state.grid.rank) return;
    const Box box = root != nullptr ? field->domain() : field->block();
    if (has_shape(*array, box, field->components())) return;
    const auto [nx, ny, nz] = box.extents();
    fail("field '", state.name, "' needs an array of the shape (", nx, ", ", ny, ", ", nz, ", ",
         field->components(), "), without ghosts; extents of 1 may be left out");
  });
}

halocart_status halocart_fortran_check_samples(int field_count, halocart_field* const* fields,
                                               const halocart_fortran_array* array) {
  return guarded([&] {
    const int parts = info(type_of(array->type)).scalars;
    Index width = 0;
    for (const AnyField& field : fields_of(field_count, fields)) {
      const int scalars = info(field.type()).scalars;
      if (scalars < parts) fail("the values are complex, but field '", field.name(), "' is not");
      width += field.components() * scalars / parts;
    }
    if (array->rank > 1 && product_of(std::span(array->extents, array->rank - 1)) != width)
      fail("the values need the shape (", width, ", points)");
  });
}

halocart_status halocart_fortran_check_wall(const halocart_fortran_ranks* ranks, int wall,
                                            const halocart_fortran_array* array) {
  return guarded([&] {
    const auto& grid = *reinterpret_cast<const GridState*>(given(ranks, "solver"));
    if (wall == HALOCART_ALL_WALLS) return;
    const int axis = wall / 2;
    const Box block = grid.geometry.split.block(grid.part);
    const bool touches =
        wall % 2 == 0 ? block.lower[axis] == 0 : block.upper[axis] == grid.geometry.cells()[axis];
    if (!touches || has_shape(*array, with_range(block, axis, 0, 1), 1)) return;
    fail("the wall's values need the shape (", block.extent(axis == 0 ? 1 : 0), ", ",
         block.extent(axis == 2 ? 1 : 2), "); extents of 1 may be left out");
  });
}

halocart_status halocart_fortran_check_owned(const halocart_probes* probes, int width,
                                             int64_t size) {
  return guarded([&] {
    const Index owned = std::ssize(given(probes, "set of probes")->probes.owned_indices());
    MPI_Comm ranks = state_of(probes->grid.grid).graph;
    int widest = size > 0 ? width : 0;
    MPI_Allreduce(MPI_IN_PLACE, &widest, 1, MPI_INT, MPI_MAX, ranks);
    agree(ranks, [&] {
      if (size == owned * width && (size == 0 || width == widest)) return;
      fail("on a rank that owns ", owned, " points, the values need the shape (",
           std::max(widest, 1), ", ", owned, ")");
    });
  });
}

halocart_status halocart_fortran_check_component(const halocart_field* field, int component) {
  return guarded([&] {
    if (component >= 1 && component <= given(field, "field")->components()) return;
    fail("field '", given(field, "field")->name(), "' has no component ", component, ", only 1 to ",
         field->components());
  });
}

int halocart_fortran_type_of(const halocart_field* field) { return number_of(field->type()); }
