#include <halocart/io/snapshots.hpp>

#include "bindings/python/core.hpp"

namespace halocart::python {
namespace {

using Path = std::filesystem::path;
using Moment = std::tuple<std::int64_t, double, std::map<std::string, UserValue>>;

Metadata metadata_of(const Moment& moment) {
  return {std::get<0>(moment), std::get<1>(moment), std::get<2>(moment)};
}

Snapshots make_snapshots(const Path& directory, const std::array<std::optional<double>, 3>& slice,
                         const Index3& stride, bool single_precision, const Hints& hints,
                         const std::vector<std::string>& only) {
  return Snapshots(directory,
                   {{slice[0], slice[1], slice[2]}, stride, single_precision, hints, only});
}

}  // namespace

void bind_files(nb::module_& module) {
  module.def(
      "write_checkpoint", [](const Path& path, const HeldFields& fields, const Moment& moment,
                             const Hints& hints, bool allow_non_finite) {
        write_checkpoint(path, fields_in(fields), metadata_of(moment), {hints, allow_non_finite});
      });
  module.def("read_checkpoint",
             [](const Path& path, const HeldFields& fields, const Hints& hints, bool resample) {
               const Metadata found =
                   read_checkpoint(path, fields_in(fields), {.hints = hints, .resample = resample});
               return Moment{found.step, found.time, found.user};
             });
  module.def("read_dataset",
             [](const Path& path, const std::string& dataset, const HeldField& field,
                bool check_coordinates, int component, bool resample) {
               read_dataset(path, dataset, field.any, {check_coordinates, component, resample});
             });
  nb::class_<Snapshots>(module, "Snapshots")
      .def("write", [](Snapshots& series, const HeldFields& fields, const Moment& moment) {
        return series.write(fields_in(fields), metadata_of(moment));
      });
  module.def("make_snapshots", make_snapshots);
}

}  // namespace halocart::python
