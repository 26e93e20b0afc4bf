// The stages only borrow their Python functions. The package's Program owns them, where the garbage
// collector can see it.

#include "bindings/python/core.hpp"

namespace halocart::python {
namespace {

void add_sources(Program& program, const Probes& sources, const HeldField& field,
                 const HeldField* scale, nb::handle function, const Cadence& when) {
  const auto amounts = [function](std::int64_t round, std::span<double> numbers) {
    const auto given = nb::cast<Doubles>(function(round));
    std::copy_n(given.data(), std::min(given.size(), numbers.size()), numbers.begin());
  };
  if (scale == nullptr) return program.inject(sources, field.any, amounts, rounds_of(when));
  program.inject(sources, field.any, scale->any, amounts, rounds_of(when));
}

void add_samples(Program& program, const Probes& probes, const HeldFields& fields,
                 nb::handle function, const Cadence& when) {
  const auto use = [function](std::int64_t round, std::span<const double> values) {
    function(round, flat_array(std::vector(values.begin(), values.end())));
  };
  program.sample(probes, fields_in(fields), use, rounds_of(when));
}

}  // namespace

void bind_programs(nb::module_& module) {
  nb::class_<Program>(module, "Program")
      .def(nb::init<const Grid&>())
      .def("swap_values",
           [](Program& program, const HeldField& a, const HeldField& b, const Cadence& when) {
             program.swap_values(a.any, b.any, rounds_of(when));
           })
      .def("inject", add_sources, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg())
      .def("sample", add_samples)
      .def("call",
           [](Program& program, nb::handle function, const Cadence& when) {
             program.call([function](std::int64_t round) { function(round); }, rounds_of(when));
           })
      .def("run", nb::overload_cast<std::int64_t>(&Program::run))
      .def("run_from", nb::overload_cast<std::int64_t, std::int64_t>(&Program::run));
}

}  // namespace halocart::python
