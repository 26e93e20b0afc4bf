// The kernels' maths functions for numbers and arrays outside of kernels, with the same bits.

#include <halocart/math.hpp>

#include "bindings/python/core.hpp"

namespace halocart::python {
namespace {

using Function = double (*)(double, double);

template <double (*Unary)(double)>
double of_first(double x, double /*unused*/) {
  return Unary(x);
}

Flat<double> evaluate(const std::string& name, const Doubles& x, const Doubles& y) {
  static const std::map<std::string, Function> functions{{"sqrt", of_first<math::sqrt>},
                                                         {"cbrt", of_first<math::cbrt>},
                                                         {"floor", of_first<math::floor>},
                                                         {"ceil", of_first<math::ceil>},
                                                         {"round", of_first<math::round>},
                                                         {"exp", of_first<math::exp>},
                                                         {"expm1", of_first<math::expm1>},
                                                         {"log", of_first<math::log>},
                                                         {"log1p", of_first<math::log1p>},
                                                         {"sinh", of_first<math::sinh>},
                                                         {"cosh", of_first<math::cosh>},
                                                         {"tanh", of_first<math::tanh>},
                                                         {"sin", of_first<math::sin>},
                                                         {"cos", of_first<math::cos>},
                                                         {"tan", of_first<math::tan>},
                                                         {"asin", of_first<math::asin>},
                                                         {"acos", of_first<math::acos>},
                                                         {"atan", of_first<math::atan>},
                                                         {"atan2", math::atan2},
                                                         {"copysign", math::copysign},
                                                         {"flush", math::flush}};
  std::vector<double> results(x.size());
  std::transform(x.data(), x.data() + x.size(), y.data(), results.begin(), functions.at(name));
  return flat_array(std::move(results));
}

}  // namespace

void bind_maths(nb::module_& module) { module.def("evaluate", evaluate); }

}  // namespace halocart::python
