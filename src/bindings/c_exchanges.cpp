#include "bindings/handles.hpp"
#include "bindings/mirrors.hpp"
#include "field/halo_update.hpp"
#include "geometry/staggering.hpp"

using namespace halocart;
using namespace halocart::detail;

/// An exchange between its two halves. Each of its fields' handles points to it.
struct detail::Exchange {
  Exchange(std::span<halocart_field* const> list, GridState& grid, bool only_faces)
      : handles(list.begin(), list.end()), update(grid), faces_only(only_faces) {}

  void release() const {
    for (halocart_field* handle : handles) handle->exchange.reset();
  }

  std::vector<halocart_field*> handles;
  HaloUpdate update;
  bool faces_only;
};

namespace {

/// Along an axis of one periodic cell, the upper face is kept as a ghost, so its own ghosts are
/// edges.
bool has_flat_shared_face(const FieldState& field) {
  const auto along = [&](int axis) {
    return field.grid.geometry.is_flat(axis) && on_faces(field.options.location, axis) &&
           field.whole_halo().widths[axis][1] > 0;
  };
  return field.shared_faces() && (along(1) || along(2));
}

void start_exchange(int count, halocart_field* const* handles, bool faces_only) {
  const std::vector<AnyField> fields = fields_to_change(count, handles);
  GridState& grid = common_grid("start_exchange", fields);
  const std::span list(handles, fields.size());
  for (const AnyField& field : fields) {
    grid.check_call("start_exchange", field.name(), faces_only);
    if (has_flat_shared_face(state_of(field))) faces_only = false;
  }
  // A field with storage of its own trusts its ghosts from the start of an exchange on.
  for (const AnyField& field : fields) {
    if (!state_of(field).wrapped) exchange_halos(field);
  }
  rims_to_mirrors(fields);
  const auto exchange = std::make_shared<Exchange>(list, grid, faces_only);
  for (halocart_field* handle : list) {
    handle->exchange = exchange;
    FieldState& field = state_of(*handle);
    if (!field.wrapped) continue;
    field.storage.ghosts = Ghosts::asked_for;
    exchange->update.need_copies(field, {field.whole_halo().widths, !faces_only});
  }
  exchange->update.start();
  exchange->update.set_aside();
}

std::span<halocart_field* const> exchanging(int count, halocart_field* const* handles) {
  const std::span list = given_array(handles, count, "list of fields");
  for (const halocart_field* field : list) {
    if (!given(field, "field")->exchange)
      fail("no exchange of field '", field->name(), "' is under way");
  }
  return list;
}

void finish_exchange(int count, halocart_field* const* handles) {
  for (const halocart_field* field : exchanging(count, handles)) {
    const std::shared_ptr<Exchange> exchange = field->exchange;
    if (!exchange) continue;  // it has ended with an earlier field of the list
    exchange->release();
    exchange->update.finish();
    for (const halocart_field* each : exchange->handles)
      ghosts_from_mirrors(*each, exchange->faces_only);
  }
}

}  // namespace

void detail::exchange_all(const FieldList& fields) {
  rims_to_mirrors(fields);
  exchange_halos(fields);
  ghosts_from_mirrors(fields);
}

void detail::abandon_exchange(halocart_field& field) {
  const std::shared_ptr<Exchange> exchange = field.exchange;
  if (!exchange) return;
  exchange->release();
  if (mpi_running()) exchange->update.abandon();
}

halocart_status halocart_exchange_halos(int field_count, halocart_field* const* fields) {
  return guarded([&] { exchange_all(fields_to_change(field_count, fields)); });
}

halocart_status halocart_exchange_faces(int field_count, halocart_field* const* fields) {
  return guarded([&] {
    start_exchange(field_count, fields, true);
    finish_exchange(field_count, fields);
  });
}

halocart_status halocart_start_exchange(int field_count, halocart_field* const* fields,
                                        int faces_only) {
  return guarded([&] { start_exchange(field_count, fields, faces_only != 0); });
}

halocart_status halocart_poll_exchange(int field_count, halocart_field* const* fields) {
  return guarded([&] {
    for (const halocart_field* field : exchanging(field_count, fields))
      field->exchange->update.poll();
  });
}

halocart_status halocart_finish_exchange(int field_count, halocart_field* const* fields) {
  return guarded([&] { finish_exchange(field_count, fields); });
}
