// Snapshots and probe logs.

#include <halocart/io/probe_log.hpp>

#include "bindings/handles.hpp"
#include "bindings/mirrors.hpp"

using namespace halocart;
using namespace halocart::detail;

// NOLINTBEGIN(readability-identifier-naming): C names
struct halocart_snapshots {
  Snapshots files;
};

struct halocart_log {
  std::vector<std::weak_ptr<halocart_field*>> fields;
  ProbeLog file;
  AtMpiEnd end{[this] { file.close(); }};
};
// NOLINTEND(readability-identifier-naming)

halocart_status halocart_snapshots_create(const char* directory,
                                          const halocart_snapshot_options* options,
                                          halocart_snapshots** series) {
  return guarded([&] {
    halocart_snapshots*& made = result(series);
    const halocart_snapshot_options asked =
        options != nullptr ? *options : halocart_snapshot_options{};
    SnapshotOptions chosen{.single_precision = asked.single_precision != 0};
    const std::array slices{&chosen.slice.x, &chosen.slice.y, &chosen.slice.z};
    for (int axis = 0; axis < 3; ++axis) {
      if (asked.stride[axis] != 0) chosen.stride[axis] = asked.stride[axis];
      if (asked.sliced[axis] != 0) *slices[axis] = asked.slice[axis];
    }
    made = new halocart_snapshots{Snapshots(given(directory, "directory"), chosen)};
  });
}

halocart_status halocart_snapshots_write(halocart_snapshots* series, int field_count,
                                         halocart_field* const* fields, int64_t step, double time) {
  return guarded([&] {
    given(series, "series")->files.write(fields_to_read(field_count, fields), {step, time});
  });
}

halocart_status halocart_snapshots_start(halocart_snapshots* series, int field_count,
                                         halocart_field* const* fields, int64_t step, double time) {
  return guarded([&] {
    writer_of(field_count, fields)
        .write_snapshot(given(series, "series")->files, fields_to_read(field_count, fields),
                        {step, time});
  });
}

halocart_status halocart_log_create(const char* path, const halocart_probes* probes,
                                    int field_count, halocart_field* const* fields,
                                    const halocart_log_options* options, halocart_log** log) {
  return guarded([&] {
    halocart_log*& made = result(log);
    ProbeLogOptions chosen;
    if (options != nullptr) {
      chosen.overwrite = options->overwrite != 0;
      for (const char* name : given_array(options->names, options->name_count, "list of names"))
        chosen.names.emplace_back(given(name, "name"));
    }
    const std::vector<AnyField> list = fields_to_change(field_count, fields);
    std::vector<std::weak_ptr<halocart_field*>> handles(list.size());
    for (int n = 0; n < field_count; ++n) handles[n] = fields[n]->self;
    start_hdf5();
    made = new halocart_log{
        handles,
        ProbeLog(given(path, "path"), given(probes, "set of probes")->probes, list, chosen)};
  });
}

halocart_status halocart_log_write(halocart_log* log, int64_t step, double time) {
  return guarded([&] {
    for (const std::weak_ptr<halocart_field*>& field : given(log, "log")->fields) {
      if (field.expired())
        fail("a field of the log has been freed; to change its array, rebind it instead");
      to_mirrors(idle(*field.lock()));
    }
    log->file.write(step, time);
  });
}

void halocart_snapshots_free(halocart_snapshots* series) { delete series; }
void halocart_log_free(halocart_log* log) { delete log; }
