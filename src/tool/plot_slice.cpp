#include <algorithm>
#include <limits>

#include "internal/basics.hpp"
#include "internal/grids.hpp"
#include "tool/picture.hpp"
#include "tool/plots.hpp"

namespace halocart::tool {
namespace {

constexpr int longest_side = 640;
constexpr int shortest_side = 120;
constexpr Colour not_finite_colour{230, 40, 40};

/// The layer of the file's values that is nearest to the plane, or else the middle one across the
/// thinnest axis.
std::pair<int, Index> layer_of(const StoredFile& file, const FieldInfo& field,
                               const std::optional<Plane>& plane) {
  if (!plane) {
    const int axis = std::ranges::min({2, 1, 0}, {}, [&](int n) { return field.count[n]; });
    return {axis, (field.count[axis] - 1) / 2};
  }
  const int axis = plane->axis;
  const Index wanted = layer_nearest({axis, file.info().faces[axis], file.info().periodic[axis]},
                                     axis, on_faces(field.location, axis), plane->at);
  const std::vector<double> at = file.coordinates(field, axis);
  if (field.stride[axis] > 1) {
    const auto distance = [&](double x) { return std::abs(x - plane->at); };
    return {axis, std::ranges::min_element(at, {}, distance) - at.begin()};
  }
  if (at.size() == 1 && wanted != field.first[axis])
    fail("the snapshot ", quoted(file.path()), " has only the slice at ", axis_names[axis], " = ",
         at[0]);
  return {axis, wanted - field.first[axis]};
}

/// For each pixel along an axis, the value that it shows.
std::vector<Index> values_under(const StoredFile& file, const FieldInfo& field, int axis,
                                int pixels) {
  const std::vector<double>& faces = file.info().faces[axis];
  if (field.count[axis] == 1 && file.info().cells[axis] > 1) {
    fail("the snapshot ", quoted(file.path()), " has only one layer along ", axis_names[axis],
         ", so this slice would be a line; use probe");
  }
  std::vector<double> borders(faces.begin() + 1, faces.end() - 1);
  const bool staggered = on_faces(field.location, axis);
  if (staggered || field.count[axis] != file.info().cells[axis]) {
    std::vector<double> at = file.coordinates(field, axis);
    if (staggered && file.info().periodic[axis] && field.first[axis] == 0)
      at.push_back(faces.back());
    borders.clear();
    for (std::size_t n = 1; n < at.size(); ++n) borders.push_back((at[n - 1] + at[n]) / 2);
  }
  std::vector<Index> values(pixels);
  for (int n = 0; n < pixels; ++n) {
    const double x = std::lerp(faces.front(), faces.back(), (n + 0.5) / pixels);
    values[n] = (std::ranges::lower_bound(borders, x) - borders.begin()) % field.count[axis];
  }
  return values;
}

/// A layer as it is shown, with its first row at the bottom.
struct Raster {
  std::array<int, 2> axes;
  std::array<int, 2> size{};
  std::vector<double> values{};
  // Of all finite values in the layer, also those too small to get a pixel.
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();
};

/// One number for each point: itself where it is real and alone, else the magnitude.
std::vector<double> shown_values(const StoredFile& file, const FieldInfo& field, const Box& box,
                                 std::optional<int> component) {
  const std::vector<double> numbers = file.read(field, box);
  const int width = numbers_per_point(field);
  const int used = component ? info(field.type).scalars : width;
  std::vector<double> values(box.count());
  for (std::size_t n = 0; n < values.size(); ++n) {
    const double* own =
        &numbers[n * width + static_cast<std::size_t>(component.value_or(0)) * used];
    values[n] = own[0];
    for (int part = 1; part < used; ++part) values[n] = std::hypot(values[n], own[part]);
  }
  return values;
}

Raster rasterise(const StoredFile& file, const FieldInfo& field, int normal, Index layer,
                 std::optional<int> component) {
  Raster raster{.axes = {normal == 0 ? 1 : 0, normal == 2 ? 1 : 2}};
  const auto length = [&](int n) {
    const std::vector<double>& faces = file.info().faces[raster.axes[n]];
    return faces.back() - faces.front();
  };
  std::array<std::vector<Index>, 2> under;
  for (int n = 0; n < 2; ++n) {
    const double pixels = longest_side * (length(n) / std::max(length(0), length(1)));
    raster.size[n] = std::max(static_cast<int>(std::lround(pixels)), shortest_side);
    under[n] = values_under(file, field, raster.axes[n], raster.size[n]);
  }
  raster.values.resize(under[0].size() * under[1].size());

  const Pieces pieces = pieces_of(field, with_range({{}, field.count}, normal, layer, layer + 1));
  for (Index n = 0; n < pieces.count(); ++n) {
    const Box piece = pieces[n];
    const std::vector<double> values = shown_values(file, field, piece, component);
    for (const double value : values) {
      if (!std::isfinite(value)) continue;
      raster.lowest = std::min(raster.lowest, value);
      raster.highest = std::max(raster.highest, value);
    }
    for (std::size_t pixel = 0; pixel < raster.values.size(); ++pixel) {
      Index3 index = piece.lower;
      index[raster.axes[0]] = under[0][pixel % under[0].size()];
      index[raster.axes[1]] = under[1][pixel / under[0].size()];
      if (!piece.contains(index)) continue;
      raster.values[pixel] =
          values[offset_of(relative_to(index, piece.lower), dense_strides(piece.extents()))];
    }
  }
  return raster;
}

/// Labels for both ends and the middle, with the digits to tell them apart.
std::array<std::string, 3> labels_for(double low, double high) {
  const double middle = low / 2 + high / 2;
  const auto label = [](double value, int digits) { return fmt::format("{:.{}g}", value, digits); };
  int digits = 4;
  while (
      digits < 17 && low != high &&
      (label(low, digits) == label(middle, digits) || label(high, digits) == label(middle, digits)))
    ++digits;
  return {label(low, digits), label(middle, digits), label(high, digits)};
}

Picture draw(const Raster& raster, const FileInfo& file, const std::string& title, double low,
             double high) {
  constexpr int gap = 10;
  constexpr int bar_width = 24;
  constexpr int line = Picture::letter_height;
  const auto [width, height] = raster.size;
  const auto axis_labels = [&](int axis) {
    std::array labels = labels_for(file.faces[axis].front(), file.faces[axis].back());
    labels[1] = axis_names[axis];
    return labels;
  };
  const auto widest = [](const std::array<std::string, 3>& labels) {
    return Picture::width_of(std::ranges::max(labels, {}, &std::string::size));
  };
  const std::array across = axis_labels(raster.axes[0]);
  const std::array upward = axis_labels(raster.axes[1]);
  const std::array scale = labels_for(low, high);
  const int left = widest(upward) + 2 * gap;
  const int top = line + 3 * gap;
  const int bar = left + width + 2 * gap;
  Picture picture(
      std::max(bar + bar_width + widest(scale), left + Picture::width_of(title)) + 2 * gap,
      top + height + line + 2 * gap);

  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const double value = raster.values[(height - 1 - y) * width + x];
      const double fraction = low < high ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0.5;
      picture.set(left + x, top + y,
                  std::isfinite(value) ? colour_at(std::fmin(std::fmax(fraction, 0), 1))
                                       : not_finite_colour);
    }
    for (int x = 0; x < bar_width; ++x)
      picture.set(bar + x, top + y, colour_at(1 - y / (height - 1.0)));
  }
  picture.write(left, gap, title);
  for (int n = 0; n < 3; ++n) {
    const int y = top + (height - line) * (2 - n) / 2;
    picture.write(left + (width - Picture::width_of(across[n])) * n / 2, top + height + gap,
                  across[n]);
    picture.write(left - gap - Picture::width_of(upward[n]), y, upward[n]);
    picture.write(bar + bar_width + gap, y, scale[n]);
  }
  return picture;
}

}  // namespace

void plot_slice(const PlotRequest& request, const StoredFile& file, const Choice& choice,
                const std::optional<Plane>& plane) {
  const FieldInfo& field = file.info().fields[choice.field];
  std::optional<int> component;
  if (choice.component != all_components) component = choice.component;
  const auto [normal, layer] = layer_of(file, field, plane);
  const Raster raster = rasterise(file, field, normal, layer, component);

  std::string name = (component ? label_of(field, *component) : field.name).substr(0, 60);
  if ((component ? info(field.type).scalars : numbers_per_point(field)) > 1)
    name = text("|", name, "|");
  const std::string title = fmt::format("{} at {} = {:.4g}, t = {:.4g}", name, axis_names[normal],
                                        file.coordinates(field, normal)[layer], file.info().time);
  const bool any_finite = raster.lowest <= raster.highest;
  std::vector<double> range = request.range;
  if (range.empty())
    range = any_finite ? std::vector{raster.lowest, raster.highest} : std::vector{0.0, 1.0};
  draw(raster, file.info(), title, range[0], range[1]).save_png(request.output);
  const std::array ends = labels_for(raster.lowest, raster.highest);
  say(request.output, ": ", title,
      any_finite ? text(", from ", ends[0], " to ", ends[2]) : ", with no finite value");
}

}  // namespace halocart::tool
