#include "bindings/mirrors.hpp"

#include "base/boxes.hpp"
#include "field/host_copies.hpp"

namespace halocart::detail {
namespace {

void box_to_mirror(const FieldState& field, const Box& box) {
  if (!field.mirrored || box.empty()) return;
  upload(field, box, host_address(field, *field.mirrored, box.lower),
         field.mirrored->layout.strides);
}

void box_from_mirror(const FieldState& field, const Box& box) {
  if (!field.mirrored || box.empty()) return;
  download(field, box, host_address(field, *field.mirrored, box.lower),
           field.mirrored->layout.strides);
}

}  // namespace

std::shared_ptr<FieldState> wrap_or_mirror(const Grid& grid, const std::string& name,
                                           ValueType type, void* array, const WrapOptions& options,
                                           const std::optional<Widths>& sides) {
  if (!fields_on_device()) return wrap_array(grid, name, type, array, options, sides);
  const GridState& state = state_of(grid);
  require_same_call(state.graph, text("wrap('", name, "')"), checksum_of(options.layout.memory));
  if (options.layout.memory == Memory::device)
    return wrap_array(grid, name, type, array, options, sides);
  WrapOptions dense = options;
  dense.layout = {.memory = Memory::device};
  std::shared_ptr<FieldState> field = wrap_array(grid, name, type, array, dense, sides);
  Buffer& mirror = field->storage.memory;
  agree(state.graph, [&] {
    field->mirrored = {static_cast<std::byte*>(array),
                       {state.geometry, state.part, options, sides}};
    mirror.reserve(name.c_str(), field->layout.allocated.count() * field->point_bytes());
  });
  clear_on_device(mirror.data(), mirror.capacity());
  rebind(*field, mirror.data());
  return field;
}

void rebind_or_mirror(FieldState& field, void* array) {
  if (!field.mirrored || array == nullptr) return rebind(field, array);
  field.mirrored->corner = static_cast<std::byte*>(array);
}

std::byte* host_address(const FieldState& field, const HostArray& array, const Index3& local) {
  return array.corner +
         (array.layout.origin + offset_of(local, array.layout.strides)) * field.value_bytes;
}

void to_mirrors(const FieldList& fields) {
  for (const AnyField& field : fields) box_to_mirror(state_of(field), state_of(field).layout.held);
}

void from_mirrors(const FieldList& fields) {
  for (const AnyField& field : fields)
    box_from_mirror(state_of(field), state_of(field).layout.held);
}

void rims_to_mirrors(const FieldList& fields) {
  for (const AnyField& handle : fields) {
    const FieldState& field = state_of(handle);
    const Box& held = field.layout.held;
    for (int axis = 0; axis < 3 && field.mirrored; ++axis) {
      const int ghosts = std::ranges::max(field.whole_halo().widths[axis]);
      if (ghosts == 0) continue;
      // A shared face is no ghost, so the layers that are sent may lie one further in.
      const Index width = std::min<Index>(ghosts + (field.shares(axis) ? 1 : 0), held.upper[axis]);
      const auto [lower_wall, upper_wall] = field.layout.at_wall[axis];
      if (!lower_wall) box_to_mirror(field, with_range(held, axis, 0, width));
      if (!upper_wall)
        box_to_mirror(field, with_range(held, axis, held.upper[axis] - width, held.upper[axis]));
    }
  }
}

void ghosts_from_mirrors(const FieldList& fields, bool faces_only) {
  for (const AnyField& handle : fields) {
    const FieldState& field = state_of(handle);
    const Box& all = field.layout.within_walls;
    Box done = field.layout.held;
    for (int axis = 0; axis < 3 && field.mirrored; ++axis) {
      box_from_mirror(field, with_range(done, axis, all.lower[axis], 0));
      box_from_mirror(field, with_range(done, axis, done.upper[axis], all.upper[axis]));
      if (!faces_only) done = with_range(done, axis, all.lower[axis], all.upper[axis]);
    }
  }
}

}  // namespace halocart::detail
