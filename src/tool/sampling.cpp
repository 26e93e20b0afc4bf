#include "tool/sampling.hpp"

#include <algorithm>

#include "internal/grids.hpp"

namespace halocart::tool {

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

std::vector<double> sample_together(const StoredFile& file, const FieldInfo& field,
                                    std::span<const Point> points,
                                    const std::string& interpolation) {
  const Interpolation method = interpolation_for(file.info(), interpolation);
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

}  // namespace halocart::tool
