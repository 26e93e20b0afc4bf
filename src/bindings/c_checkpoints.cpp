#include "bindings/handles.hpp"
#include "bindings/mirrors.hpp"
#include "io/hdf5.hpp"

using namespace halocart;
using namespace halocart::detail;

namespace {

Metadata metadata_of(Index step, double time, const halocart_user_data* data) {
  return {step, time, data != nullptr ? data->entries : UserData{}};
}

halocart_status load_fields(const char* path, int field_count, halocart_field* const* handles,
                            Index* step, double* time, halocart_user_data* data,
                            const FileOptions& options) {
  return guarded([&] {
    const std::vector<AnyField> fields = fields_to_change(field_count, handles);
    Metadata metadata = read_checkpoint(given(path, "path"), fields, options);
    from_mirrors(fields);
    ghosts_from_mirrors(fields);
    if (step != nullptr) *step = metadata.step;
    if (time != nullptr) *time = metadata.time;
    if (data != nullptr) data->entries = std::move(metadata.user);
  });
}

/// With what its pointers point to.
struct OwnedMetadata : halocart_metadata {
  explicit OwnedMetadata(FileInfo found) : halocart_metadata{}, file(std::move(found)) {
    step = file.step;
    time = file.time;
    for (int axis = 0; axis < 3; ++axis) {
      grid.cells[axis] = file.cells[axis];
      grid.lower[axis] = file.faces[axis].front();
      grid.upper[axis] = file.faces[axis].back();
      grid.periodic[axis] = file.periodic[axis] ? 1 : 0;
      grid.faces[axis] = file.faces[axis].data();
    }
    for (const FieldInfo& field : file.fields) {
      names.push_back(field.name.c_str());
      halocart_field_options& kind = kinds.emplace_back();
      kind.type = number_of(field.type);
      kind.location = static_cast<int>(field.location);
      kind.components = field.components;
    }
    field_count = static_cast<int>(names.size());
    field_names = names.data();
    field_options = kinds.data();
  }

  FileInfo file;
  std::vector<const char*> names;
  std::vector<halocart_field_options> kinds;
};

}  // namespace

void detail::start_hdf5() { h5::check(H5open()); }

BackgroundWriter& detail::writer_of(int count, halocart_field* const* fields) {
  common_grid("a write in the background", fields_of(count, fields));
  SharedByHandles& shared = *fields[0]->shared;
  if (!shared.writer_end) {
    start_hdf5();
    shared.writer_end.emplace([&shared] { shared.writer.wait(); });
  }
  return shared.writer;
}

halocart_status halocart_write_checkpoint(const char* path, int field_count,
                                          halocart_field* const* fields, int64_t step, double time,
                                          const halocart_user_data* data) {
  return guarded([&] {
    write_checkpoint(given(path, "path"), fields_to_read(field_count, fields),
                     metadata_of(step, time, data));
  });
}

halocart_status halocart_start_checkpoint(const char* path, int field_count,
                                          halocart_field* const* fields, int64_t step, double time,
                                          const halocart_user_data* data) {
  return guarded([&] {
    writer_of(field_count, fields)
        .write_checkpoint(given(path, "path"), fields_to_read(field_count, fields),
                          metadata_of(step, time, data));
  });
}

halocart_status halocart_poll_files(const halocart_grid* grid, int* done) {
  return guarded([&] {
    const bool idle = given(grid, "grid")->shared->writer.poll();
    if (done != nullptr) *done = idle ? 1 : 0;
  });
}

halocart_status halocart_wait_for_files(const halocart_grid* grid) {
  return guarded([&] { given(grid, "grid")->shared->writer.wait(); });
}

halocart_status halocart_read_checkpoint(const char* path, int field_count,
                                         halocart_field* const* fields, int64_t* step, double* time,
                                         halocart_user_data* data) {
  return load_fields(path, field_count, fields, step, time, data, {});
}

halocart_status halocart_resample_checkpoint(const char* path, int field_count,
                                             halocart_field* const* fields, int64_t* step,
                                             double* time, halocart_user_data* data) {
  return load_fields(path, field_count, fields, step, time, data, {.resample = true});
}

halocart_status halocart_read_metadata(const char* path, halocart_metadata** metadata,
                                       halocart_user_data* data) {
  return guarded([&] {
    halocart_metadata*& made = result(metadata);
    FileInfo file = read_metadata(given(path, "path"));
    if (data != nullptr) data->entries = std::move(file.user);
    made = new OwnedMetadata(std::move(file));
  });
}

void halocart_metadata_free(halocart_metadata* metadata) {
  delete static_cast<OwnedMetadata*>(metadata);
}
