#include "io/foreign_axes.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/staggering.hpp"
#include "io/foreign_attributes.hpp"
#include "io/foreign_values.hpp"

namespace halocart::detail {
namespace {

constexpr int component_axis = 3;
constexpr int time_axis = 4;

/// The axis that a dimension's name stands for, or -1. A suffix, as in x_face, does not count.
int axis_named(const std::string& name) {
  const std::string word = text(" ", lower_case(name.substr(0, name.find_first_of("_ "))), " ");
  constexpr std::array<std::string_view, 5> words{
      " x nx xc xf xt xu lon long longitude easting west ",
      " y ny yc yf yt yv lat latitude northing south ",
      " z nz zc zf zt zw depth height altitude elevation lev level bottom ",
      " component components ", " t time "};
  for (int axis = 0; axis < std::ssize(words); ++axis) {
    if (words[axis].find(word) != std::string_view::npos) return axis;
  }
  return -1;
}

/// For each dimension, the dataset that names it and may hold its coordinates, if there is one.
std::vector<h5::Handle> scales_of(hid_t dataset, std::size_t rank) {
  std::vector<h5::Handle> scales(rank);
  if (h5::check(H5Aexists(dataset, "DIMENSION_LIST")) == 0) return scales;
  std::vector<hvl_t> lists(rank);
  h5::read_attribute(dataset, "DIMENSION_LIST", h5::Handle(H5Tvlen_create(H5T_STD_REF_OBJ)), rank,
                     lists.data());
  for (std::size_t n = 0; n < rank; ++n) {
    if (lists[n].len > 0)
      scales[n] = h5::Handle(H5Rdereference2(dataset, H5P_DEFAULT, H5R_OBJECT, lists[n].p));
    H5free_memory(lists[n].p);
  }
  return scales;
}

template <class Extents>
std::string shape_text(const Extents& extents) {
  std::string joined;
  for (const auto extent : extents) joined += text(joined.empty() ? "" : ", ", extent);
  return text("(", joined, ")");
}

}  // namespace

DatasetAxes::DatasetAxes(hid_t dataset, const FieldState& field, int components,
                         const DatasetOptions& options)
    : dataset_(dataset), options_(options) {
  for (const hsize_t extent : h5::dimensions_of(dataset))
    dimensions_.emplace_back().extent = static_cast<Index>(extent);
  read_names();
  assign_axes(field, components);
  for (Dimension& dimension : dimensions_) {
    orient(dimension);
    if (!options.check_coordinates || options.resample) continue;
    if (const std::optional<Index> n = first_misplaced(dimension, field)) {
      fail("it has a value at ", dimension.name, " = ", dimension.coordinates[*n],
           " where the grid has ", axis_names[dimension.axis], " = ",
           field.grid.geometry.axes[dimension.axis].coordinate(
               on_faces(field.options.location, dimension.axis), *n),
           "; give the grid the file's coordinates, or set the option check_coordinates to false");
    }
  }
}

void DatasetAxes::read_names() {
  const std::vector<std::string> labels = texts_of(dataset_, "DIMENSION_LABELS");
  const std::vector<h5::Handle> scales = scales_of(dataset_, dimensions_.size());
  for (std::size_t n = 0; n < dimensions_.size(); ++n) {
    Dimension& dimension = dimensions_[n];
    if (n < labels.size()) dimension.name = labels[n];
    dimension.axis = axis_named(dimension.name);
    const hid_t scale = scales[n];
    if (scale < 0) continue;
    std::array<char, 256> path{};
    H5Iget_name(scale, path.data(), path.size());
    const std::string name = Path(path.data()).filename().string();
    const std::string title = text_of(scale, "NAME");
    if (dimension.name.empty()) dimension.name = name;
    for (const std::string& clue : {text_of(scale, "axis"), name, title})
      if (dimension.axis < 0) dimension.axis = axis_named(clue);

    const H5T_class_t kind = H5Tget_class(h5::Handle(H5Dget_type(scale)));
    const auto count = static_cast<hsize_t>(dimension.extent);
    if (!title.starts_with("This is a netCDF dimension but not") && count > 1 &&
        count <= max_cells_per_axis + 1 && (kind == H5T_FLOAT || kind == H5T_INTEGER) &&
        h5::dimensions_of(scale) == h5::Dimensions{count})
      dimension.coordinates = Encoding(scale).read(H5S_ALL, count);
  }
}

void DatasetAxes::assign_axes(const FieldState& field, int components) {
  const auto [nx, ny, nz] = field.domain().extents();
  const std::array<Index, 4> needed{nx, ny, nz, components};
  const h5::Dimensions usual = h5::field_shape({nx, ny, nz}, components);
  const h5::Dimensions shape = h5::dimensions_of(dataset_);
  const bool any_named =
      std::ranges::any_of(dimensions_, [](const Dimension& d) { return d.axis >= 0; });
  std::string names;
  for (const Dimension& dimension : dimensions_)
    names += text(names.empty() ? "" : ", ", dimension.name);
  const auto refuse = [&] {
    fail("it has the shape ", shape_text(shape), any_named ? text(" along (", names, ")") : "",
         ", but field '", field.name, "' needs ", shape_text(usual), ", with z first",
         options_.resample ? "; name its dimensions x, y and z"
                           : "; for other cells, set the option resample to true");
  };
  const bool is_in_order = !any_named && shape.size() == usual.size() && options_.resample;
  for (std::size_t n = 0; n < shape.size() && is_in_order; ++n)
    dimensions_[n].axis = std::array{2, 1, 0, component_axis}.at(n);
  // Otherwise a vertical slice could pass for a horizontal one.
  if (!any_named && !is_in_order && shape.size() == 3 && usual.size() == 3 && shape != usual)
    refuse();

  // A dimension without a known name has only its place and its extent to go by.
  const auto is_long = [](const Dimension& d) { return d.extent != 1; };
  const bool has_unknown = std::ranges::any_of(
      dimensions_, [&](const Dimension& d) { return is_long(d) && d.axis < 0; });
  const bool has_known = std::ranges::any_of(
      dimensions_, [&](const Dimension& d) { return is_long(d) && d.axis >= 0; });

  // The axes that no name claims go to the other dimensions in order.
  std::vector<int> open{2, 1, 0, component_axis};
  for (Dimension& dimension : dimensions_) {
    if (dimension.extent == 1) dimension.axis = -1;
    if (dimension.axis == time_axis)
      fail("it holds ", dimension.extent, " times along '", dimension.name,
           "'; save one of them alone");
    if (dimension.axis >= 0 && std::erase(open, dimension.axis) == 0) refuse();
  }
  std::erase_if(open, [&](int axis) { return needed[axis] == 1; });
  for (Dimension& dimension : dimensions_) {
    if (dimension.extent == 1) continue;
    const bool is_guessed = dimension.axis < 0;
    if (is_guessed && open.empty()) refuse();
    if (is_guessed) {
      dimension.axis = open.front();
      open.erase(open.begin());
    }
    const bool may_differ =
        options_.resample && dimension.axis != component_axis && !(is_guessed && has_known);
    if (may_differ ? dimension.extent == 0 : dimension.extent != needed[dimension.axis]) refuse();
  }
  // One value along an axis stands for all of it.
  if (options_.resample && (any_named || is_in_order) && !has_unknown)
    std::erase_if(open, [](int axis) { return axis < 3; });
  if (!open.empty()) refuse();
}

void DatasetAxes::orient(Dimension& dimension) {
  std::vector<double>& coordinates = dimension.coordinates;
  if (coordinates.empty() || dimension.axis == component_axis) return;
  dimension.reversed = coordinates.back() < coordinates.front();
  if (dimension.reversed) std::ranges::reverse(coordinates);
  if (!std::ranges::is_sorted(coordinates))
    fail("its coordinates along '", dimension.name, "' neither rise nor fall; sort them");
}

std::optional<Index> DatasetAxes::first_misplaced(const Dimension& dimension,
                                                  const FieldState& field) {
  if (dimension.coordinates.empty() || dimension.axis == component_axis) return std::nullopt;
  // Half a cell allows for files that give a cell's lower face in place of its centre.
  const GridAxis& along = field.grid.geometry.axes[dimension.axis];
  const bool staggered = on_faces(field.options.location, dimension.axis);
  for (Index n = 0; n < dimension.extent; ++n) {
    const double own = along.coordinate(staggered, n);
    if (!(std::abs(dimension.coordinates[n] - own) <=
          0.501 * along.width(staggered, n) + 1e-7 * std::abs(own)))
      return n;
  }
  return std::nullopt;
}

GridAxis DatasetAxes::cells_along(int axis, const FieldState& field) const {
  const GridAxis& own = field.grid.geometry.axes[axis];
  const bool staggered = on_faces(field.options.location, axis);
  const auto found = std::ranges::find(dimensions_, axis, &Dimension::axis);
  const Index values = found != dimensions_.end() ? found->extent : 1;
  if (values > own.values(staggered) && own.cells() == 1 && found->name.empty()) {
    fail("it has ", values, " values along ", axis_names[axis],
         ", where the grid has one cell; if their mean is wanted, name its dimensions x, y and z");
  }
  const bool is_placed = values > 1 && options_.check_coordinates && !found->coordinates.empty();
  if (values == own.values(staggered) && !(is_placed && first_misplaced(*found, field))) return own;
  const Index cells = values - (own.values(staggered) - own.cells());
  if (cells < 1)
    fail("it has one value along ", axis_names[axis], ", but the field has one on each wall");
  std::vector<double> faces(cells + 1);
  for (Index n = 0; n <= cells; ++n)
    faces[n] =
        std::lerp(own.lower(), own.upper(), static_cast<double>(n) / static_cast<double>(cells));
  if (!is_placed) return {axis, faces, own.periodic()};

  const std::vector<double>& at = found->coordinates;
  for (Index n = 1; n < cells; ++n) faces[n] = staggered ? at[n] : (at[n - 1] + at[n]) / 2;
  const auto is_near = [](double distance, double gap) {
    return distance > -0.49 * gap && distance < 1.01 * gap;
  };
  if (!is_near(at.front() - own.lower(), at[1] - at[0]) ||
      !is_near(own.upper() - at.back(), at.back() - at[values - 2])) {
    fail("its ", found->name, " runs from ", at.front(), " to ", at.back(), ", and the grid's ",
         axis_names[axis], " from ", own.lower(), " to ", own.upper(),
         "; give the grid the file's domain, or set the option check_coordinates to false");
  }
  if (own.periodic()) {  // the cells also meet half way across the seam
    const double period = own.upper() - own.lower();
    faces.front() = staggered ? at.front() : (at.back() - period + at.front()) / 2;
    faces.back() = faces.front() + period;
  }
  return {axis, faces, own.periodic()};
}

Axes DatasetAxes::cells_over(const FieldState& field) const {
  return {cells_along(0, field), cells_along(1, field), cells_along(2, field)};
}

DatasetAxes::Selection DatasetAxes::select(const Box& box, int component) const {
  Selection selection{h5::Handle(H5Dget_space(dataset_))};
  if (dimensions_.empty()) return selection;  // a scalar
  h5::Dimensions start(dimensions_.size());
  h5::Dimensions count(dimensions_.size(), 1);
  Index step = 1;
  for (std::size_t n = dimensions_.size(); n-- > 0;) {
    const auto& [extent, axis, reversed, name, coordinates] = dimensions_[n];
    if (axis < 0) continue;
    Index values = extent;
    if (axis != component_axis) {
      values = box.extent(axis);
      start[n] = reversed ? extent - box.upper[axis] : box.lower[axis];
    } else if (component != all_components) {
      values = 1;
      start[n] = component;
    }
    count[n] = values;
    selection.strides[axis] = reversed ? -step : step;
    if (reversed) selection.first += (values - 1) * step;
    step *= values;
  }
  h5::check(H5Sselect_hyperslab(selection.in_file, H5S_SELECT_SET, start.data(), nullptr,
                                count.data(), nullptr));
  return selection;
}

}  // namespace halocart::detail
