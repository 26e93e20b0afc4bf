#include <halocart/io/probe_log.hpp>

#include "bindings/python/core.hpp"
#include "geometry/weights.hpp"

namespace halocart::python {
namespace {

ProbeOptions probe_options(int interpolation, bool nan_outside) {
  return {static_cast<Interpolation>(interpolation), nan_outside ? Outside::nan : Outside::error};
}

void inject_into(const Probes& probes, const HeldField& field, const Source& amounts,
                 const HeldField* scale) {
  detail::inject(probes, field.any, amounts.data(), static_cast<Index>(amounts.size()),
                 scale != nullptr ? &scale->any : nullptr);
}

}  // namespace

void bind_probes(nb::module_& module) {
  module.attr("interpolation_names") = detail::interpolation_names;
  nb::class_<Probes>(module, "Probes")
      .def("move_to",
           [](const Probes& probes, const Doubles& points) { probes.move_to(points_in(points)); })
      .def("owners", &Probes::owners)
      .def("sample",
           [](const Probes& probes, const HeldFields& fields) {
             return flat_array(probes.sample(fields_in(fields)));
           })
      .def("inject", inject_into, nb::arg(), nb::arg(), nb::arg().none());
  module.def("make_probes",
             [](const Grid& grid, const Doubles& points, int interpolation, bool nan_outside) {
               return Probes(grid, points_in(points), probe_options(interpolation, nan_outside));
             });
  module.def("query", [](const HeldFields& fields, const Doubles& points, int interpolation,
                         bool nan_outside) {
    return flat_array(
        query(fields_in(fields), points_in(points), probe_options(interpolation, nan_outside)));
  });

  nb::class_<ProbeLog>(module, "ProbeLog")
      .def("write", &ProbeLog::write)
      .def("close", &ProbeLog::close);
  module.def("make_probe_log",
             [](const std::filesystem::path& path, const Probes& probes, const HeldFields& fields,
                const std::vector<std::string>& names, bool overwrite) {
               return ProbeLog(path, probes, fields_in(fields), {names, overwrite});
             });
}

}  // namespace halocart::python
