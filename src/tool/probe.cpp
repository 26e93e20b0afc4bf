#include <algorithm>

#include <halocart/probe/point_sets.hpp>

#include "app/point_list.hpp"
#include "app/settings.hpp"
#include "internal/files.hpp"
#include "internal/grids.hpp"
#include "tool/commands.hpp"
#include "tool/shared_work.hpp"

namespace halocart::tool {
namespace {

struct NamedPoints {
  std::vector<Point> points;
  std::vector<std::string> names;  ///< none, unless a list has some
};

Point point_in(const std::string& words, const char* option) {
  Point point{};
  std::size_t start = 0;
  for (double& coordinate : point) {
    const std::size_t comma = words.find(',', start);
    const std::optional<double> number =
        number_in(std::string_view(words).substr(start, comma - start));
    if (!number || std::ranges::count(words, ',') != 2)
      fail(option, " needs a point as X,Y,Z, such as 0.5,0,1, but got '", words, "'");
    coordinate = *number;
    start = comma + 1;
  }
  return point;
}

NamedPoints points_of(const ProbeRequest& request) {
  using app::detail::max_probes;
  NamedPoints all;
  for (const std::string& words : request.at) all.points.push_back(point_in(words, "--at"));
  // Too many are refused before any is made.
  std::vector<Index> counts;
  Index room = max_probes - std::ssize(all.points);
  for (const auto& [from, to, words] : request.lines) {
    const double count = number_in(words).value_or(0);
    if (count < 1 || count != std::trunc(count) || count > static_cast<double>(room))
      fail("--line needs a count of points from 1 to ", max_probes, " in all, but got '", words,
           "'");
    room -= counts.emplace_back(static_cast<Index>(count));
  }
  std::vector<app::detail::ListedPoint> list;
  if (!request.point_list.empty()) {
    list = app::detail::parse_point_list(app::detail::share_file(MPI_COMM_WORLD, request.point_list,
                                                                 app::detail::max_point_list_bytes),
                                         request.point_list, room);
  }

  for (std::size_t n = 0; n < counts.size(); ++n) {
    const auto& [from, to, words] = request.lines[n];
    std::ranges::copy(points_on_line(point_in(from, "--line"), point_in(to, "--line"), counts[n]),
                      std::back_inserter(all.points));
  }
  if (!list.empty()) all.names.resize(all.points.size());
  for (app::detail::ListedPoint& listed : list) {
    all.points.push_back(listed.point);
    all.names.push_back(std::move(listed.name));
  }
  if (std::ranges::all_of(all.names, &std::string::empty)) all.names.clear();
  if (all.points.empty()) fail("probe needs --at X,Y,Z, --points CSV or --line FROM TO N");
  return all;
}

Interpolation method_of(std::string name, const FileInfo& file) {
  const auto noted = file.user.find(app::detail::interpolation_key);
  if (name.empty() && noted != file.user.end() &&
      std::holds_alternative<std::string>(noted->second))
    name = std::get<std::string>(noted->second);
  const auto* const found = std::ranges::find(interpolation_names, name);
  if (found == interpolation_names.end()) return Interpolation::linear;
  return static_cast<Interpolation>(found - interpolation_names.begin());
}

/// Rank 0 gets the values.
std::vector<double> sample_together(const StoredFile& file, const FieldInfo& field,
                                    std::span<const Point> points, Interpolation method) {
  const int width = numbers_per_point(field);
  require_probe_limit(std::ssize(points), width);
  std::vector<int> counts;
  std::vector<int> starts;
  for (int rank = 0; rank < size_of(MPI_COMM_WORLD); ++rank) {
    const auto [first, last] = share_of(std::ssize(points), rank, size_of(MPI_COMM_WORLD));
    counts.push_back(static_cast<int>(last - first) * width);
    starts.push_back(static_cast<int>(first) * width);
  }
  const int rank = rank_in(MPI_COMM_WORLD);
  std::vector<double> own;
  agree(MPI_COMM_WORLD, [&] {
    own = sample_stored(file, field, points.subspan(starts[rank] / width, counts[rank] / width),
                        method);
  });
  std::vector<double> all(is_root() ? points.size() * width : 0);
  MPI_Gatherv(own.data(), counts[rank], MPI_DOUBLE, all.data(), counts.data(), starts.data(),
              MPI_DOUBLE, 0, MPI_COMM_WORLD);
  return all;
}

}  // namespace

int probe(const ProbeRequest& request) {
  const auto [points, names] = blaming_input([&] { return points_of(request); });
  const StoredFile file = open_everywhere(request.file);
  const FieldInfo& field = file.field(request.field);
  const std::vector<double> values =
      sample_together(file, field, points, method_of(request.interpolation, file.info()));
  if (request.verify) file.verify(MPI_COMM_WORLD, field);
  if (!is_root()) return 0;

  const std::vector<std::string> series = series_of(field.name, field.type, field.components);
  std::string row = names.empty() ? "x,y,z" : "name,x,y,z";
  for (const std::string& name : series) row.append(",").append(csv_cell(name));
  say(row);
  for (std::size_t n = 0; n < points.size(); ++n) {
    row = text(names.empty() ? "" : csv_cell(names[n]) + ",", points[n][0], ",", points[n][1], ",",
               points[n][2]);
    for (std::size_t s = 0; s < series.size(); ++s)
      append_number(row.append(","), values[n * series.size() + s]);
    fmt::print("{}\n", row);
  }
  return 0;
}

}  // namespace halocart::tool
