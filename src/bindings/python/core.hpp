#pragma once

// What the files of the extension module `halocart._core` share. It is thin: the package in
// python/halocart has the names that users see, checks their arguments, and shapes the arrays.

#include <memory>
#include <optional>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <halocart/field/field.hpp>
#include <halocart/program/program.hpp>

namespace halocart::python {

namespace nb = nanobind;

struct HeldField {
  AnyField any;
  std::optional<Field<double>> doubles;  ///< the same field, for the solver
};
using HeldFields = std::vector<const HeldField*>;

inline std::vector<AnyField> fields_in(const HeldFields& held) {
  std::vector<AnyField> fields;
  fields.reserve(held.size());
  for (const HeldField* field : held) fields.push_back(field->any);
  return fields;
}

using Corners = std::pair<Index3, Index3>;
inline Box box_between(const Corners& corners) { return {corners.first, corners.second}; }
inline Corners corners_of(const Box& box) { return {box.lower, box.upper}; }

/// A period and a first round.
using Cadence = std::pair<std::int64_t, std::int64_t>;
inline Every rounds_of(const Cadence& when) { return {when.first, when.second}; }

/// Arrays without gaps. The package gives them the type and the size that a call needs.
using Source = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;
using Target = nb::ndarray<nb::c_contig, nb::device::cpu>;
using Doubles = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;

template <class T>
using Flat = nb::ndarray<nb::numpy, T, nb::ndim<1>>;

/// A Python object that keeps `kept` alive.
template <class T>
nb::capsule keeper_of(T kept) {
  return {new T(std::move(kept)), [](void* held) noexcept { delete static_cast<T*>(held); }};
}

template <class T>
Flat<T> flat_array(std::vector<T> values) {
  values.reserve(1);  // numpy takes no null pointer
  T* first = values.data();
  const std::size_t count = values.size();
  return {first, {count}, keeper_of(std::move(values))};
}

inline std::vector<Point> points_in(const Doubles& array) {
  std::vector<Point> points(array.size() / 3);
  for (std::size_t n = 0; n < points.size(); ++n)
    std::copy_n(array.data() + 3 * n, 3, points[n].data());
  return points;
}

void bind_job(nb::module_& module);
void bind_grids(nb::module_& module);
void bind_fields(nb::module_& module);
void bind_maths(nb::module_& module);
void bind_probes(nb::module_& module);
void bind_programs(nb::module_& module);
void bind_kernels(nb::module_& module);
void bind_solver(nb::module_& module);
void bind_files(nb::module_& module);
void bind_stored(nb::module_& module);

/// For what has communicators, since freeing one is collective: the object gets one more owner, so
/// no destructor that Python runs is its last. All ranks of the grid keep theirs in the same order.
void keep_until_all_drop(const Grid& grid, const std::shared_ptr<const void>& object);
/// Frees what was kept for these ranks, and has no other owner on any of them. Collective.
void free_dropped(MPI_Comm comm);

/// Starts MPI and Kokkos unless they run, and makes a grid. `comm` is a Fortran handle, or nothing
/// for MPI_COMM_WORLD. Collective.
Grid new_grid(std::optional<int> comm, detail::FunctionRef<Grid(MPI_Comm)> make);

}  // namespace halocart::python
