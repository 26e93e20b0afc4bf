#include <algorithm>

#include <halocart/probe/point_sets.hpp>

#include "app/point_list.hpp"
#include "app/settings.hpp"
#include "internal/files.hpp"
#include "tool/commands.hpp"
#include "tool/sampling.hpp"
#include "tool/shared_work.hpp"

namespace halocart::tool {
namespace {

struct NamedPoints {
  std::vector<Point> points;
  std::vector<std::string> names;  ///< none, unless a list has some
};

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

}  // namespace

int probe(const ProbeRequest& request) {
  const auto [points, names] = blaming_input([&] { return points_of(request); });
  const StoredFile file = open_everywhere(request.file);
  const Choice choice = choose_in(file, request.field);
  const FieldInfo& field = file.info().fields[choice.field];
  const std::vector<double> values = sample_together(file, field, points, request.interpolation);
  if (request.verify) file.verify(MPI_COMM_WORLD, field);
  if (!is_root()) return 0;

  const std::vector<std::string> series = series_of(field);
  const auto [first, last] = choice.numbers_in(field);
  std::string row = names.empty() ? "x,y,z" : "name,x,y,z";
  for (int s = first; s < last; ++s) row.append(",").append(csv_cell(series[s]));
  say(row);
  for (std::size_t n = 0; n < points.size(); ++n) {
    row = text(names.empty() ? "" : csv_cell(names[n]) + ",", points[n][0], ",", points[n][1], ",",
               points[n][2]);
    for (int s = first; s < last; ++s)
      append_number(row.append(","), values[n * series.size() + s]);
    fmt::print("{}\n", row);
  }
  return 0;
}

}  // namespace halocart::tool
