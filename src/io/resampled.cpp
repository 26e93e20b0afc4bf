#include "io/resampled.hpp"

#include "field/resampling.hpp"
#include "geometry/axis_remap.hpp"
#include "io/foreign_values.hpp"
#include "io/header.hpp"

namespace halocart::detail {

Axes axes_of(const FileInfo& file) {
  const auto along = [&](int axis) {
    return GridAxis(axis, file.faces[axis], file.periodic[axis]);
  };
  return {along(0), along(1), along(2)};
}

void require_resampleable(const FileInfo& file, const FieldInfo& stored, const FieldState& field,
                          const Path& path) {
  if (const auto difference = other_domain(axes_of(file), field.grid.geometry.axes))
    fail(quoted(path), " is for another domain: ", *difference);
  require_whole(file, stored, path);
}

void read_resampled(FieldState& field, int component, const OldDataset& old) {
  const GridState& grid = field.grid;
  Index3 values{};
  for (int axis = 0; axis < 3; ++axis)
    values[axis] = old.cells[axis].values(on_faces(field.options.location, axis));
  const Parts parts = best_parts(values, size_of(grid.graph)).value_or(grid.geometry.split.parts());
  const auto load = [&](int c, const Box& box, std::byte* to) {
    const auto [in_file, first, strides] = old.order.select(
        box, component == all_components && old.component == all_components ? c : old.component);
    const std::vector<std::byte> read =
        Encoding(old.dataset).read_as(field.type, in_file, box.count());
    copy_on_host({to, dense_strides(box.extents()), read.data() + first * field.value_bytes,
                  strides, box.extents(), 1, field.value_bytes});
  };
  resample_into(field, component, {grid.graph, old.cells, Split::even(values, parts), load});
}

}  // namespace halocart::detail
