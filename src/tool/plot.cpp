// Checks what `halocart plot` is asked for, and chooses the kind of picture.

#include <algorithm>

#include "tool/plots.hpp"
#include "tool/sampling.hpp"

namespace halocart::tool {
namespace {

std::optional<Plane> plane_in(const std::string& words) {
  if (words.empty()) return std::nullopt;
  const std::size_t equals = words.find('=');
  const std::size_t axis = std::string_view("xyzXYZ").find(words[0]);
  const std::optional<double> at = number_in(std::string_view(words).substr(equals + 1));
  if (axis == std::string_view::npos || words.find_first_not_of(' ', 1) != equals || !at)
    fail("--slice needs an axis and a coordinate, such as z=0.5, but got '", words, "'");
  return Plane{static_cast<int>(axis % 3), *at};
}

void check_options(const PlotRequest& request, bool is_log) {
  const std::vector<double>& range = request.range;
  if (!range.empty() && (range[0] >= range[1] || !std::isfinite(range[1] - range[0])))
    fail("--range needs a finite low end, then a higher one, but got ", range[0], " ", range[1]);
  if (request.logarithmic && !range.empty() && range[0] <= 0)
    fail("--log needs a --range above 0, but it starts at ", range[0]);
  if (is_log) {
    if (request.slice.empty() && request.line.empty() && request.component.empty()) return;
    fail("--slice, --line and --component are for fields, but ", quoted(Path(request.file)),
         " is a log; choose among its columns by their names");
  }
  if (request.file.ends_with(".xdmf"))
    fail(quoted(Path(request.file)),
         " is an index for ParaView; give one of the snapshots beside it");
  if (request.names.size() > 1 && !request.line.empty())
    fail("plot takes one field, and its --line takes two points and no count");
  if (request.names.size() != 1)
    fail("plot needs the name of one field after a checkpoint or snapshot; inspect lists them");
  if (request.logarithmic && request.line.empty())
    fail("--log is for a --line or a log, not a slice");
}

Choice field_to_plot(const PlotRequest& request, const StoredFile& file) {
  Choice choice = choose_in(file, request.names[0]);
  if (request.component.empty()) return choice;
  if (choice.component != all_components)
    fail("'", request.names[0], "' is one component already; leave --component out");
  const FieldInfo& field = file.info().fields[choice.field];
  const std::vector<std::string>& names = field.component_names;
  for (int c = 0; c < field.components; ++c) {
    if (request.component == to_text(c) || (!names.empty() && request.component == names[c]))
      return {choice.field, c};
  }
  fail("field '", field.name, "' has no component ", request.component, ", only 0 to ",
       field.components - 1, names.empty() ? "" : ": " + quoted_list(names));
}

}  // namespace

int plot(const PlotRequest& request) {
  const bool is_csv = Path(request.file).filename().string().find(".csv") != std::string::npos &&
                      !request.file.ends_with(".h5");
  bool is_log = is_csv;
  on_root(MPI_COMM_WORLD, [&] { is_log = is_csv || is_probe_log(request.file); });
  broadcast(MPI_COMM_WORLD, is_log);
  std::optional<Plane> plane;
  std::array<Point, 2> ends{};
  blaming_input([&] {
    check_options(request, is_log);
    plane = plane_in(request.slice);
    for (std::size_t n = 0; n < request.line.size(); ++n)
      ends.at(n) = point_in(request.line[n], "--line");
    if (!request.line.empty() && ends[0] == ends[1]) fail("--line needs two different points");
  });
  if (const Path extension = Path(request.output).extension();
      extension != ".png" && extension != ".PNG")
    fail("the picture is a PNG file, so -o needs a name that ends in .png, not ",
         quoted(Path(request.output)));
  if (is_log) {
    on_root(MPI_COMM_WORLD, [&] { plot_log(request, is_csv); });
    return 0;
  }
  const StoredFile file = open_everywhere(request.file);
  const Choice choice = field_to_plot(request, file);
  if (request.verify) file.verify(MPI_COMM_WORLD, file.info().fields[choice.field]);
  if (request.line.empty()) {
    on_root(MPI_COMM_WORLD, [&] { plot_slice(request, file, choice, plane); });
  } else {
    plot_line(request, file, choice, ends);
  }
  return 0;
}

}  // namespace halocart::tool
