#include <halocart/detail/field/field_core.hpp>
#include <halocart/field/resample.hpp>

#include "bindings/handles.hpp"
#include "bindings/mirrors.hpp"

using namespace halocart;
using namespace halocart::detail;

namespace {

struct FieldKind {
  ValueType type = ValueType::float64;
  WrapOptions options{.halo = 0};
};

FieldKind kind_of(const Grid& grid, const halocart_field_options* options) {
  const auto [type, halo, location, components, strides, shared_faces, on_device] =
      options != nullptr ? *options : halocart_field_options{};
  agree(state_of(grid).graph, [&, t = type, l = location] {
    type_of(t);
    if (l < 0 || l > HALOCART_NODE) fail("there is no location ", l);
  });
  FieldKind kind{type_of(type)};
  kind.options.halo = {halo[0], halo[1], halo[2]};
  kind.options.location = static_cast<Location>(location);
  kind.options.components = components == 0 ? 1 : components;
  std::ranges::copy(strides, kind.options.layout.strides.begin());
  kind.options.layout.memory = on_device != 0 ? Memory::device : Memory::host;
  kind.options.shared_faces = shared_faces != 0;
  return kind;
}

void require_whole_block(const AnyField& field, Index count) {
  if (count == field.block().count() * field.components()) return;
  fail("field '", field.name(), "' has ", size_text(field.block().extents()), " x ",
       field.components(), " values on this rank, without ghosts, but the array has ", count);
}

}  // namespace

std::vector<AnyField> detail::fields_of(int count, halocart_field* const* fields) {
  std::vector<AnyField> list;
  for (const halocart_field* field : given_array(fields, count, "list of fields"))
    list.push_back(*given(field, "field"));
  return list;
}

std::vector<AnyField> detail::fields_to_read(int count, halocart_field* const* fields) {
  std::vector<AnyField> list = fields_of(count, fields);
  to_mirrors(list);
  return list;
}

const halocart_field& detail::idle(const halocart_field* field) {
  if (given(field, "field")->exchange)
    fail("an exchange of field '", field->name(), "' is under way; finish that first");
  return *field;
}

std::vector<AnyField> detail::fields_to_change(int count, halocart_field* const* fields) {
  for (const halocart_field* field : given_array(fields, count, "list of fields")) idle(field);
  return fields_of(count, fields);
}

std::vector<AnyField> detail::fields_to_probe(int count, halocart_field* const* fields) {
  std::vector<AnyField> list = fields_to_change(count, fields);
  to_mirrors(list);
  return list;
}

int detail::grid_rank_of(const halocart_field& field, int callers_rank) {
  const std::vector<int>& callers = field.shared->callers_ranks;
  const auto found = std::ranges::find(callers, callers_rank);
  return found == callers.end() ? callers_rank : static_cast<int>(found - callers.begin());
}

halocart_status halocart_field_wrap(const halocart_grid* grid, const char* name, void* array,
                                    const halocart_field_options* options, halocart_field** field) {
  return guarded([&] {
    halocart_field*& made = result(field);
    const FieldKind kind = kind_of(given(grid, "grid")->grid, options);
    made = new halocart_field(
        *grid, wrap_or_mirror(grid->grid, given(name, "name"), kind.type, array, kind.options));
  });
}

halocart_status halocart_field_create(const halocart_grid* grid, const char* name,
                                      const halocart_field_options* options,
                                      halocart_field** field) {
  return guarded([&] {
    halocart_field*& made = result(field);
    const auto [type, wrap] = kind_of(given(grid, "grid")->grid, options);
    if (wrap.shared_faces) fail("only a field that wraps an array can have shared faces");
    made = new halocart_field(*grid, given(name, "name"), type,
                              {wrap.halo, wrap.location, wrap.components});
  });
}

halocart_status halocart_field_rebind(const halocart_field* field, void* array) {
  return guarded([&] { rebind_or_mirror(state_of(idle(field)), array); });
}

halocart_status halocart_field_block(const halocart_field* field, int64_t* first, int64_t* count) {
  return guarded([&] { give_box(given(field, "field")->block(), first, count); });
}

halocart_status halocart_field_copy_from(const halocart_field* field, int64_t count,
                                         const void* values) {
  return guarded([&] {
    FieldState& state = state_of(idle(field));
    agree(state.grid.graph, [&] {
      given(values, "array");
      require_whole_block(*field, count);
    });
    copy_in(state, values, {});
    from_mirrors(*field);
  });
}

halocart_status halocart_field_copy_to(const halocart_field* field, int64_t count, void* values) {
  return guarded([&] {
    require_whole_block(*given(field, "field"), count);
    to_mirrors(*field);
    copy_out(state_of(*field), given(values, "array"), {});
  });
}

halocart_status halocart_field_gather(const halocart_field* field, int root, int64_t count,
                                      void* values) {
  return guarded([&] {
    to_mirrors(*given(field, "field"));
    gather(state_of(*field), field->domain(), grid_rank_of(*field, root), [&](Index needed) {
      if (count != needed)
        fail("gather: field '", field->name(), "' has ", needed,
             " values, but the root's array has ", count);
      return given(values, "array");
    });
  });
}

halocart_status halocart_field_scatter(const halocart_field* field, int root, int64_t count,
                                       const void* values) {
  return guarded([&] {
    FieldState& state = state_of(idle(field));
    scatter(state, values, values == nullptr ? 0 : count, grid_rank_of(*field, root));
    from_mirrors(*field);
  });
}

halocart_status halocart_field_resample(const halocart_field* from, const halocart_field* to) {
  return guarded([&] {
    to_mirrors(*given(from, "field"));
    resample(*from, idle(to));
    from_mirrors(*to);
  });
}

void halocart_field_free(halocart_field* field) {
  if (field != nullptr) abandon_exchange(*field);
  delete field;
}
