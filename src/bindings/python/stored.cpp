// Files that one process reads by itself. Nothing here starts MPI or Kokkos.

#include "bindings/python/core.hpp"
#include "geometry/staggering.hpp"
#include "io/log_checksums.hpp"
#include "io/particle_header.hpp"
#include "io/stored_file.hpp"
#include "io/stored_probe_log.hpp"

namespace halocart::python {
namespace {

using detail::StoredFile, detail::StoredProbeLog;

std::map<std::string, std::map<std::string, FieldInfo>> particles_in(const StoredFile& file) {
  std::map<std::string, std::map<std::string, FieldInfo>> sets;
  for (const ParticlesInfo& set : file.info().particles) {
    for (const FieldInfo& column : set.columns)
      sets[set.name][detail::name_in_set(column)] = column;
  }
  return sets;
}

using LogContent = std::tuple<std::vector<std::string>, Flat<double>, Flat<std::int64_t>,
                              Flat<double>, std::map<std::string, Flat<double>>>;

/// The names and points of the probes, the steps and times, and the series.
LogContent read_probe_log(const detail::Path& path, bool verify) {
  if (verify) detail::verify_probe_log(path);
  const detail::h5::Quiet quiet;
  const StoredProbeLog log(path);
  std::map<std::string, Flat<double>> series;
  for (const std::string& name : log.series()) series[name] = flat_array(log.values(name));
  return {log.names(), flat_array(log.points()), flat_array(log.steps()), flat_array(log.times()),
          series};
}

}  // namespace

void bind_stored(nb::module_& module) {
  using File = const StoredFile&;
  using Dataset = const FieldInfo&;
  nb::class_<FieldInfo>(module, "Dataset")
      .def_ro("name", &FieldInfo::name)
      .def_ro("components", &FieldInfo::components)
      .def_ro("component_names", &FieldInfo::component_names)
      .def_ro("count", &FieldInfo::count)
      .def_prop_ro("type", [](Dataset field) { return static_cast<int>(field.type); })
      .def_prop_ro("location", [](Dataset field) { return detail::name_of(field.location); });
  nb::class_<StoredFile>(module, "StoredFile")
      .def(nb::init<detail::Path>())
      .def("kind", [](File file) { return file.info().kind; })
      .def("step", [](File file) { return file.info().step; })
      .def("time", [](File file) { return file.info().time; })
      .def("user", [](File file) -> std::map<std::string, UserValue> { return file.info().user; })
      .def("periodic", [](File file) { return file.info().periodic; })
      .def("faces", [](File file, int axis) { return flat_array(file.info().faces.at(axis)); })
      .def("fields", [](File file) { return file.info().fields; })
      .def("particles", particles_in)
      .def("coordinates", [](File file, Dataset field,
                             int axis) { return flat_array(file.coordinates(field, axis)); })
      .def("verify", &StoredFile::verify_alone)
      .def("read_into", [](File file, Dataset field,
                           const Target& values) { file.read_into(field, values.data()); })
      .def("sample", [](File file, Dataset field, const Doubles& points,
                        const std::string& interpolation) {
        return flat_array(sample_stored(file, field, points_in(points),
                                        detail::interpolation_for(file.info(), interpolation)));
      });
  module.def("is_probe_log", detail::is_probe_log);
  module.def("read_probe_log", read_probe_log);
}

}  // namespace halocart::python
