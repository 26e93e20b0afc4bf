// Makes fields: with storage of their own, or around a user's array.

#include <utility>

#include <halocart/detail/field/field_core.hpp>

#include "base/boxes.hpp"
#include "base/plain_text.hpp"
#include "field/walls.hpp"
#include "runtime/memory.hpp"

namespace halocart {
namespace detail {
namespace {

[[noreturn]] void refuse_halo(const GridState& grid, const std::string& name, const Halo& halo,
                              const Index3& thickness, int axis) {
  const Split& split = grid.geometry.split;
  const Index3 cells = grid.geometry.cells();
  int ranks = size_of(grid.graph);
  std::optional<Parts> parts;
  while (!(parts = best_parts(cells, ranks, {}, thickness))) --ranks;
  fail("field '", name, "' has a halo of ", halo[axis],
       thickness[axis] > halo[axis] ? " beyond a shared face" : "", " along ", axis_names[axis],
       ", but ", cells[axis], " cells on ", split.parts(axis), " ranks leave a block of only ",
       split.thinnest(axis), "; an even split with ranks = ", *parts, " would work");
}

void validate(const GridState& grid, const std::string& name, const FieldOptions& options,
              bool shared_faces) {
  if (name.empty()) fail("a field needs a name");
  if (options.components < 1 || options.components > max_components) {
    fail("field '", name, "' has ", options.components, " components; it takes 1 to ",
         max_components);
  }
  const std::vector<std::string>& names = options.component_names;
  if (!names.empty() && std::ssize(names) != options.components) {
    fail("field '", name, "' has ", options.components, " components, but ", names.size(),
         " component_names");
  }
  if (const auto flaw = flaw_of_component_names(names)) fail("field '", name, "' ", *flaw);
  Index3 thickness{};
  for (int axis = 0; axis < 3; ++axis) {
    const int halo = options.halo[axis];
    if (halo < 0 || halo > max_halo) {
      fail("field '", name, "' has a halo of ", halo, "; it takes 0 to ", max_halo);
    }
    thickness[axis] = halo + (shared_faces && on_faces(options.location, axis) ? 1 : 0);
  }
  const Split& split = grid.geometry.split;
  for (int axis = 0; axis < 3; ++axis) {
    if (split.divides(axis) && thickness[axis] > split.thinnest(axis))
      refuse_halo(grid, name, options.halo, thickness, axis);
  }
}

/// Names give the number of components where that is left out.
template <class Options>
Options with_components(Options options) {
  if (options.components == 1 && !options.component_names.empty())
    options.components = static_cast<int>(options.component_names.size());
  return options;
}

/// Linux grants memory that it does not have, and kills the process that touches it.
void require_room(const FieldState& field) {
  const GridState& grid = field.grid;
  constexpr Index small = Index{16} << 20U;
  if (fields_on_gpu() ||
      Box{{}, grid.geometry.split.largest()}.count() * field.point_bytes() < small)
    return;
  Index bytes = field.storage.memory.capacity();
  MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_INT64_T, MPI_SUM, grid.node);
  agree(grid.graph, [&] {
    const Index available = rank_in(grid.node) == 0 ? available_memory() : bytes;
    if (bytes <= available) return;
    fail("there is no memory for '", field.name, "', which needs ",
         bytes_text(static_cast<double>(bytes)), " on a node that has ",
         bytes_text(static_cast<double>(available)), " left; use fewer cells or more nodes");
  });
}

/// `model`, if any, gives the walls.
std::shared_ptr<FieldState> make_field(const Grid& on, std::string name, ValueType type,
                                       const FieldOptions& options, const FieldState* model) {
  GridState& grid = state_of(on);
  require_same_call(grid.graph, text("Field('", name, "')"),
                    checksum_of(type, options.halo.widths, options.location, options.components,
                                options.component_names));
  validate(grid, name, options, false);
  std::shared_ptr<FieldState> field;
  agree(grid.graph, [&] {
    const int bytes = info(type).bytes;
    const Layout layout(grid.geometry, grid.part, options, bytes);
    field = std::make_shared<FieldState>(on, std::move(name), type, options, layout);
    // Fields that start at the same place in a page would compete for the same cache sets.
    const Index shift = Index{cache_line} * ((field->serial - 1) * 23 % 64);
    field->storage.memory.reserve(field->name.c_str(), shift + layout.size * bytes);
    field->storage.origin = field->storage.memory.data() + shift + layout.origin * bytes;
    field->walls = model != nullptr ? std::make_shared<Walls>(*model->walls)
                                    : std::make_shared<Walls>(options.components);
  });
  field->walls->replace(WallKind::none, WallKind::neumann);
  // Only now that all ranks have their memory is it worth touching.
  require_room(*field);
  clear_on_device(field->storage.memory.data(), field->storage.memory.capacity());
  after_write(*field);
  return field;
}

}  // namespace

std::shared_ptr<FieldState> wrap_array(const Grid& on, const std::string& name, ValueType type,
                                       void* array, const WrapOptions& wrap) {
  return wrap_array(on, name, type, array, wrap, std::nullopt);
}

std::shared_ptr<FieldState> wrap_array(const Grid& on, const std::string& name, ValueType type,
                                       void* array, const WrapOptions& given,
                                       const std::optional<Widths>& sides) {
  GridState& grid = state_of(on);
  const WrapOptions wrap = with_components(given);
  const FieldOptions options{wrap.halo, wrap.location, wrap.components, wrap.component_names};
  require_same_call(grid.graph, text("wrap('", name, "')"),
                    checksum_of(type, wrap.halo.widths, wrap.location, wrap.components,
                                wrap.shared_faces, wrap.layout.memory, wrap.component_names));
  FieldOptions widest = options;
  for (int axis = 0; axis < 3 && sides; ++axis)
    widest.halo.widths[axis] = std::ranges::max((*sides)[axis]);
  validate(grid, name, widest, wrap.shared_faces);
  if (fields_on_device() && wrap.layout.memory == Memory::host) {
    fail("field '", name,
         "' cannot wrap an array in host memory, since fields live on the GPU in "
         "this build; wrap device memory, or copy the values into a field");
  }
  std::shared_ptr<FieldState> field;
  agree(grid.graph, [&] {
    try {
      Layout layout(grid.geometry, grid.part, wrap, sides);
      // Wall values are tabulated for a field that `like` makes, too.
      layout.tabulated =
          hull(layout.allocated, Layout(grid.geometry, grid.part, options, 8).allocated);
      field = std::make_shared<FieldState>(on, name, type, options, layout);
    } catch (const Error& error) {
      fail("field '", name, "': ", error.what());
    }
    field->wrapped = {.shared_faces = wrap.shared_faces && wrap.location != Location::cell,
                      .has_rows = field->layout.strides[0] == 1,
                      .sides = sides};
    rebind(*field, array);
  });
  MPI_Allreduce(MPI_IN_PLACE, &field->wrapped.value().has_rows, 1, MPI_C_BOOL, MPI_LAND,
                grid.graph);
  field->walls = std::make_shared<Walls>(options.components);
  field->walls->replace(WallKind::neumann, WallKind::none);
  return field;
}

}  // namespace detail

AnyField::AnyField(const Grid& grid, std::string name, ValueType type, const FieldOptions& options)
    : state_(detail::make_field(grid, std::move(name), type, detail::with_components(options),
                                nullptr)) {}

AnyField::AnyField(const AnyField& model, std::string name)
    : state_(detail::make_field(model.grid(), std::move(name), model.type(), model.state_->options,
                                model.state_.get())) {}

}  // namespace halocart
