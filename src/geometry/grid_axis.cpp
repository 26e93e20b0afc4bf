#include "geometry/grid_axis.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/boxes.hpp"
#include "base/text.hpp"
#include "geometry/axis_rules.hpp"

namespace halocart::detail {
namespace {

std::vector<double> make_faces(int axis, const GridOptions& options) {
  const char* name = axis_names[axis];
  const Index cells = options.cells[axis];
  if (cells < 1 || cells > max_cells_per_axis) {
    fail("the grid has ", cells, " cells along ", name, "; an axis takes 1 to ",
         max_cells_per_axis);
  }
  const auto& source = std::array{&options.x, &options.y, &options.z}[axis]->source;
  if (const auto* list = std::get_if<std::vector<double>>(&source)) {
    if (std::ssize(*list) != cells + 1) {
      fail("the list of faces along ", name, " has ", list->size(), " coordinates, but ", cells,
           " cells need ", cells + 1);
    }
    return *list;
  }
  std::vector<double> faces(cells + 1);
  const auto n = static_cast<double>(cells);
  if (const auto* function = std::get_if<std::function<double(double)>>(&source)) {
    for (Index i = 0; i <= cells; ++i) faces[i] = (*function)(static_cast<double>(i) / n);
    return faces;
  }
  const double lower = options.lower[axis];
  const double upper = options.upper[axis];
  if (!(lower < upper) || !std::isfinite(upper - lower)) {
    fail("the grid runs from ", lower, " to ", upper, " along ", name,
         "; lower must be below upper, and both finite");
  }
  for (Index i = 0; i < cells; ++i) faces[i] = lower + (upper - lower) * static_cast<double>(i) / n;
  faces[cells] = upper;
  return faces;
}

}  // namespace

GridAxis::GridAxis(int axis, std::vector<double> faces, bool periodic)
    : faces_(std::move(faces)), periodic_(periodic) {
  for (Index i = 0; i <= cells(); ++i) {
    if (!std::isfinite(faces_[i])) fail("face ", i, " along ", axis_names[axis], " is ", faces_[i]);
    if (i > 0 && faces_[i] <= faces_[i - 1]) {
      fail("the faces along ", axis_names[axis], " must increase, but face ", i - 1, " is at ",
           faces_[i - 1], " and face ", i, " at ", faces_[i]);
    }
  }
  const double largest = std::max(std::abs(lower()), std::abs(upper()));
  rounding_ = 4 * (std::nextafter(largest, std::numeric_limits<double>::infinity()) - largest);
}

GridAxis::GridAxis(int axis, const GridOptions& options)
    : GridAxis(axis, make_faces(axis, options), options.periodic[axis]) {}

double GridAxis::face(Index i) const {
  const Index n = cells();
  if (i >= 0 && i <= n) return faces_[i];
  const Index inner = wrap(i, periodic_ ? n : 2 * n);
  const Index lengths = (i - inner) / n;
  const double image = inner <= n ? faces_[inner] : 2 * upper() - faces_[2 * n - inner];
  // Next to the lower wall this form avoids a detour over the far end, and its rounding.
  if (!periodic_ && i < 0 && i >= -n) return 2 * lower() - faces_[-i];
  return image + static_cast<double>(lengths) * (upper() - lower());
}

double GridAxis::coordinate(bool staggered, Index i) const {
  return staggered ? face(i) : 0.5 * (face(i) + face(i + 1));
}

double GridAxis::cell_width(Index i) const {
  const Index n = cells();
  i = wrap(i, periodic_ ? n : 2 * n);
  if (i >= n) i = 2 * n - 1 - i;
  return faces_[i + 1] - faces_[i];
}

double GridAxis::gap(bool staggered, Index i) const {
  return staggered ? cell_width(i - 1) : 0.5 * (cell_width(i - 1) + cell_width(i));
}

double GridAxis::width(bool staggered, Index i) const {
  return staggered ? gap(false, i) : cell_width(i);
}

double GridAxis::tolerance(Index cell) const {
  return tolerance_in(faces_[cell], faces_[cell + 1], rounding_);
}

std::optional<Index> GridAxis::first_other_face(const std::vector<double>& others) const {
  for (Index i = 0; i <= cells(); ++i) {
    if (!(std::abs(others[i] - faces_[i]) <= tolerance(std::min(i, cells() - 1)))) return i;
  }
  return std::nullopt;
}

double GridAxis::wrapped(double x) const {
  if (!periodic_ || (x >= lower() && x <= upper())) return x;
  const double length = upper() - lower();
  const double rest = std::fmod(x - lower(), length);
  return lower() + (rest < 0 ? rest + length : rest);
}

Index GridAxis::cell_of(double x) const {
  return std::upper_bound(faces_.begin() + 1, faces_.end() - 1, x) - faces_.begin() - 1;
}

std::optional<AxisPoint> GridAxis::locate(double x) const {
  x = wrapped(x);
  if (!std::isfinite(x)) return std::nullopt;
  const Index cell = cell_of(x);
  if (const int side = face_at(x, faces_[cell], faces_[cell + 1], rounding_); side >= 0) {
    const Index nearest = cell + side;
    const Index snapped = periodic_ && nearest == cells() ? 0 : nearest;
    return AxisPoint{faces_[snapped], snapped, true};
  }
  if (x < lower() || x > upper()) return std::nullopt;
  return AxisPoint{x, cell, false};
}

}  // namespace halocart::detail
