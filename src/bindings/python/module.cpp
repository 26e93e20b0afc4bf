#include <halocart/io/checkpoint.hpp>
#include <halocart/solver/poisson.hpp>
#include <halocart/version.h>

#include "base/text.hpp"
#include "bindings/python/core.hpp"

namespace halocart::python {
namespace {

template <class... More>
void raise_as(const char* name, const Error& error, const More&... more) {
  const nb::object type = nb::module_::import_("halocart._errors").attr(name);
  // A message may quote a path that is no UTF-8.
  const nb::object message = nb::steal(PyUnicode_DecodeFSDefault(error.what()));
  PyErr_SetObject(type.ptr(), type(message, more...).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const DamagedFile& error) {
    raise_as("DamagedFile", error);
  } catch (const Unbalanced& error) {
    raise_as("Unbalanced", error, error.imbalance);
  } catch (const Error& error) {
    raise_as("Error", error);
  }
}

}  // namespace
}  // namespace halocart::python

NB_MODULE(_core, module) {
  using namespace halocart::python;
  // A notebook keeps its variables beyond the interpreter's end.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("version") = halocart::detail::text(
      HALOCART_VERSION_MAJOR, ".", HALOCART_VERSION_MINOR, ".", HALOCART_VERSION_PATCH);
  for (const auto bind : {bind_job, bind_grids, bind_fields, bind_maths, bind_probes, bind_programs,
                          bind_kernels, bind_solver, bind_files, bind_stored})
    bind(module);
}
