#include <utility>

#include <halocart/field/field_core.hpp>

#include "base/boxes.hpp"
#include "base/tuning.hpp"
#include "field/field_state.hpp"
#include "field/walls.hpp"
#include "geometry/staggering.hpp"

namespace halocart {
namespace detail {
namespace {

constexpr int max_halo = 64;

[[noreturn]] void refuse_halo(const GridState& grid, const std::string& name, const Halo& halo,
                              int axis) {
  const Split& split = grid.geometry.split;
  const Index3 cells = grid.geometry.cells();
  const Index3 thickness{halo[0], halo[1], halo[2]};
  int ranks = size_of(grid.graph);
  std::optional<Parts> parts;
  while (!(parts = best_parts(cells, ranks, {}, thickness))) --ranks;
  fail("field '", name, "' has a halo of ", halo[axis], " along ", axis_names[axis], ", but ",
       cells[axis], " cells on ", split.parts(axis), " ranks leave a block of only ",
       split.thinnest(axis), "; an even split with ranks = ", *parts, " would work");
}

void validate(const GridState& grid, const std::string& name, const FieldOptions& options) {
  if (name.empty()) fail("a field needs a name");
  if (options.components < 1 || options.components > max_components) {
    fail("field '", name, "' has ", options.components, " components; it takes 1 to ",
         max_components);
  }
  for (int axis = 0; axis < 3; ++axis) {
    const int halo = options.halo[axis];
    if (halo < 0 || halo > max_halo) {
      fail("field '", name, "' has a halo of ", halo, "; it takes 0 to ", max_halo);
    }
    if (grid.geometry.split.divides(axis) && halo > grid.geometry.split.thinnest(axis)) {
      refuse_halo(grid, name, options.halo, axis);
    }
  }
}

/// `model`, if any, gives the walls.
std::shared_ptr<FieldState> make_field(const Grid& on, std::string name, ValueType type,
                                       const FieldOptions& options, const FieldState* model) {
  GridState& grid = state_of(on);
  require_same_call(grid.graph, text("Field('", name, "')"),
                    checksum_of(type, options.halo.widths, options.location, options.components));
  validate(grid, name, options);
  std::shared_ptr<FieldState> field;
  agree(grid.graph, [&] {
    field = std::make_shared<FieldState>(on, std::move(name), type, options);
    field->walls = model != nullptr ? std::make_shared<Walls>(*model->walls)
                                    : std::make_shared<Walls>(options.components);
  });
  // Only now that all ranks have their memory is it worth touching.
  clear_on_device(field->storage.memory.data(), field->storage.memory.capacity());
  after_write(*field);
  return field;
}

/// None for a small block, where wider tables would cost time and `advance` would not use them.
Index deep_margin(const GridState& grid) {
  const Geometry& geometry = grid.geometry;
  constexpr Index fewest_cells = 100'000;
  if (fields_on_device() || (Box{{}, geometry.split.largest()}.count() < fewest_cells &&
                             grid.thresholds.time_tile[0] < 2))
    return 0;
  Index margin = deepest_time_tile;
  for (int axis = 0; axis < 3; ++axis) {
    // So a rim that is computed twice neither reaches another block's wall, nor outweighs the
    // block.
    if (geometry.is_open(axis)) margin = std::min(margin, geometry.split.thinnest(axis) / 2);
  }
  return margin;
}

/// Three runs of one length: coordinates, widths and gaps.
void tabulate(FieldState& field, int axis) {
  const GridAxis& along = field.grid.geometry.axes[axis];
  const bool staggered = on_faces(field.options.location, axis);
  const Index length = field.layout.tabulated.extent(axis) + 1;
  std::vector<double>& table = field.coordinates[axis].values;
  table.resize(3 * length);
  for (Index n = 0; n < length; ++n) {
    Index i = field.layout.block.lower[axis] + field.layout.tabulated.lower[axis] + n;
    if (along.periodic()) i = wrap(i, along.cells());
    table[n] = along.coordinate(staggered, i);
    table[length + n] = along.width(staggered, i);
    table[2 * length + n] = along.gap(staggered, i);
  }
  field.coordinates[axis].publish();
}

AxisTable axis_table(const FieldState& field, int axis, bool device) {
  const Table<double>& table = field.coordinates[axis];
  const GridAxis& along = field.grid.geometry.axes[axis];
  const Index length = std::ssize(table.values) / 3;
  const double* zero =
      (device ? table.device() : table.values.data()) - field.layout.tabulated.lower[axis];
  return {zero,
          zero + length,
          zero + 2 * length,
          field.layout.block.lower[axis],
          along.values(on_faces(field.options.location, axis)),
          along.periodic()};
}

PositionTable positions(const FieldState& field, bool device) {
  return {axis_table(field, 0, device), axis_table(field, 1, device), axis_table(field, 2, device)};
}

}  // namespace

FieldState::FieldState(const Grid& on, std::string field_name, ValueType value_type,
                       const FieldOptions& chosen)
    : handle(on),
      grid(state_of(on)),
      name(std::move(field_name)),
      type(value_type),
      options(chosen),
      value_bytes(info(type).bytes),
      layout(grid.geometry, grid.part, options, value_bytes, deep_margin(grid)) {
  // Fields that start at the same place in a page would compete for the same cache sets.
  const Index shift = Index{cache_line} * (grid.fields_made++ * 23 % 64);
  storage.memory.reserve(name.c_str(), shift + layout.size * value_bytes);
  storage.origin = storage.memory.data() + shift + layout.origin * value_bytes;
  for (int axis = 0; axis < 3; ++axis) tabulate(*this, axis);
}

Reach FieldState::whole_halo() const {
  Reach reach{.diagonals = true};
  for (int axis = 0; axis < 3; ++axis) {
    if (!layout.collapsed[axis]) reach.widths[axis].fill(options.halo[axis]);
  }
  return reach;
}

FieldState& state_of(const AnyField& field) { return *field.state_; }
void* origin_of(const FieldState& field) { return field.storage.origin; }
PositionTable device_positions(const FieldState& field) { return positions(field, true); }
PositionTable host_positions(const FieldState& field) { return positions(field, false); }

AxisTable host_axis(const FieldState& field, int axis) { return axis_table(field, axis, false); }

void after_write(FieldState& field) {
  field.storage.exchanged = {};
  after_wall_change(field);
}

void require_swappable(const FieldState& a, const FieldState& b) {
  if (a.type != b.type || a.options.halo != b.options.halo ||
      a.options.location != b.options.location || a.options.components != b.options.components) {
    fail("swap_values needs the same type, halo, location and components, but '", a.name, "' and '",
         b.name, "' differ; make one with the other's like()");
  }
}

void swap_storage(FieldState& a, FieldState& b) {
  std::swap(a.storage, b.storage);
  after_wall_change(a);
  after_wall_change(b);
}

GridState& common_grid(std::string_view call, const FieldList& fields) {
  if (fields.empty()) fail(call, " needs at least one field");
  for (const AnyField& field : fields) {
    if (field.grid() != fields.front().grid()) {
      fail(call, " needs fields on one grid, but '", field.name(), "' is not on that of '",
           fields.front().name(), "'");
    }
  }
  return state_of(fields.front().grid());
}

std::pair<int, int> chosen_components(std::string_view call, int component,
                                      const FieldState& field) {
  const int components = field.options.components;
  if (component == all_components) return {0, components};
  if (component < 0 || component >= components) {
    fail(call, ": field '", field.name, "' has no component ", component, ", only 0 to ",
         components - 1);
  }
  return {component, component + 1};
}

void require_within(std::string_view call, const Box& box, const FieldState& field) {
  const Box domain = field.domain();
  for (int axis = 0; axis < 3; ++axis) {
    if (box.lower[axis] < 0 || box.upper[axis] < box.lower[axis] ||
        box.upper[axis] > domain.upper[axis]) {
      fail(call, ": the box ", box, " is not within field '", field.name, "', which has ", domain);
    }
  }
}

}  // namespace detail

AnyField::AnyField(const Grid& grid, std::string name, ValueType type, const FieldOptions& options)
    : state_(detail::make_field(grid, std::move(name), type, options, nullptr)) {}

AnyField::AnyField(const AnyField& model, std::string name)
    : state_(detail::make_field(model.grid(), std::move(name), model.type(), model.state_->options,
                                model.state_.get())) {}

const Grid& AnyField::grid() const { return state_->handle; }
const std::string& AnyField::name() const { return state_->name; }
ValueType AnyField::type() const { return state_->type; }
Halo AnyField::halo() const { return state_->options.halo; }
Location AnyField::location() const { return state_->options.location; }
int AnyField::components() const { return state_->options.components; }
Box AnyField::domain() const { return state_->domain(); }
Box AnyField::block() const { return state_->layout.block; }
std::array<Index, 4> AnyField::strides() const { return state_->layout.strides; }

void AnyField::mark_modified() const { detail::after_write(*state_); }

void swap_values(const AnyField& a, const AnyField& b) {
  detail::common_grid("swap_values", {a, b}).check_call("swap_values", a.name(), b.name());
  detail::require_swappable(detail::state_of(a), detail::state_of(b));
  detail::swap_storage(detail::state_of(a), detail::state_of(b));
}

}  // namespace halocart
