#include <fmt/ranges.h>

#include <halocart/probe/point_sets.hpp>

#include "tool/chart.hpp"
#include "tool/plots.hpp"
#include "tool/sampling.hpp"

namespace halocart::tool {

void plot_line(const PlotRequest& request, const StoredFile& file, const Choice& choice,
               const std::array<Point, 2>& ends) {
  const FieldInfo& field = file.info().fields[choice.field];
  const std::vector<std::string> series = series_of(field);
  const std::pair numbers = choice.numbers_in(field);
  const Point from = ends[0];
  const Point to = ends[1];
  Chart chart{.title = fmt::format("from ({:g}) to ({:g}), t = {:.4g}", fmt::join(from, ", "),
                                   fmt::join(to, ", "), file.info().time),
              .across = "distance"};
  for (int n = numbers.first; n < numbers.second; ++n) chart.add_curve(series[n], "");

  // Four points for each cell that it could cross, so that no peak is missed.
  Index count = 1024;
  std::vector<int> moving;
  for (int axis = 0; axis < 3; ++axis) {
    if (from[axis] == to[axis]) continue;
    moving.push_back(axis);
    count += std::min<Index>(4 * field.count[axis], 100'000);
  }
  if (moving.size() == 1) chart.across = axis_names[moving[0]];
  const std::vector<Point> points = points_on_line(from, to, count);
  const std::vector<double> values = sample_together(file, field, points, request.interpolation);

  on_root(MPI_COMM_WORLD, [&] {
    save_chart(chart, request, [&](ChartPoint add) {
      for (std::size_t n = 0; n < points.size(); ++n) {
        const Point& at = points[n];
        const double x = moving.size() == 1
                             ? at[moving[0]]
                             : std::hypot(at[0] - from[0], at[1] - from[1], at[2] - from[2]);
        for (int s = numbers.first; s < numbers.second; ++s)
          add(s - numbers.first, x, values[n * series.size() + s]);
      }
    });
  });
}

}  // namespace halocart::tool
