#include <algorithm>

#include "bindings/handles.hpp"
#include "bindings/mirrors.hpp"
#include "probe/limits.hpp"

using namespace halocart;
using namespace halocart::detail;

namespace {

std::vector<Point> points_of(Index count, const double* coordinates) {
  require_probe_limit(count, 1);
  std::vector<Point> points(given_array(coordinates, count, "list of points").size());
  for (Index n = 0; n < count; ++n) std::copy_n(coordinates + 3 * n, 3, points[n].begin());
  return points;
}

ProbeOptions options_of(const halocart_probe_options* options) {
  if (options == nullptr) return {};
  constexpr std::array methods{Interpolation::linear, Interpolation::nearest, Interpolation::cubic};
  if (options->interpolation < 0 || options->interpolation >= std::ssize(methods))
    fail("there is no interpolation ", options->interpolation);
  return {methods[options->interpolation],
          options->outside_is_nan != 0 ? Outside::nan : Outside::error};
}

/// After the collective work, so that one rank's mistake leaves no other waiting.
void deliver(const std::vector<double>& results, Index size, double* values) {
  if (size < std::ssize(results))
    fail("there are ", results.size(), " values, but their array has room for only ", size);
  std::ranges::copy(results, given_array(values, std::ssize(results), "array of values").begin());
}

using OverOwners = std::vector<double> (Probes::*)(std::vector<double>, int) const;

halocart_status over_owners(OverOwners call, const halocart_probes* handle, int width, Index size,
                            double* numbers) {
  return guarded([&] {
    const Probes& probes = given(handle, "set of probes")->probes;
    const Index taken = numbers == nullptr ? 0 : std::max<Index>(size, 0);
    deliver((probes.*call)({numbers, numbers + taken}, width), size, numbers);
  });
}

}  // namespace

halocart_status halocart_probes_create(const halocart_grid* grid, int64_t point_count,
                                       const double* points, const halocart_probe_options* options,
                                       halocart_probes** probes) {
  return guarded([&] {
    halocart_probes*& made = result(probes);
    const Probes plan(given(grid, "grid")->grid, points_of(point_count, points),
                      options_of(options));
    made = new halocart_probes{*grid, plan};
  });
}

halocart_status halocart_probes_move_to(const halocart_probes* probes, int64_t point_count,
                                        const double* points) {
  return guarded(
      [&] { given(probes, "set of probes")->probes.move_to(points_of(point_count, points)); });
}

halocart_status halocart_probes_owners(const halocart_probes* probes, int64_t point, int* count,
                                       int* ranks) {
  return guarded([&] {
    std::vector<int> owners = given(probes, "set of probes")->probes.owners(point);
    if (const std::vector<int>& callers = probes->grid.shared->callers_ranks; !callers.empty()) {
      for (int& owner : owners) owner = callers[owner];
      std::ranges::sort(owners);
    }
    *given(count, "count") = static_cast<int>(owners.size());
    std::ranges::copy(owners, given(ranks, "array of ranks"));
  });
}

halocart_status halocart_probes_owned_indices(const halocart_probes* probes, int64_t* count,
                                              const int64_t** indices) {
  return guarded([&] {
    const std::vector<Index>& owned = given(probes, "set of probes")->probes.owned_indices();
    *given(count, "count") = std::ssize(owned);
    result(indices) = owned.data();
  });
}

halocart_status halocart_probes_sample(halocart_probes* probes, int field_count,
                                       halocart_field* const* fields, int64_t size,
                                       double* values) {
  return guarded([&] {
    given(probes, "set of probes")
        ->probes.sample(fields_to_probe(field_count, fields), probes->values);
    deliver(probes->values, size, values);
  });
}

halocart_status halocart_probes_sample_owned(halocart_probes* probes, int field_count,
                                             halocart_field* const* fields, int64_t size,
                                             double* values) {
  return guarded([&] {
    given(probes, "set of probes")
        ->probes.sample_owned(fields_to_probe(field_count, fields), probes->values);
    deliver(probes->values, size, values);
  });
}

halocart_status halocart_probes_average(const halocart_probes* probes, int width, int64_t size,
                                        double* numbers) {
  return over_owners(&Probes::average, probes, width, size, numbers);
}

halocart_status halocart_probes_sum(const halocart_probes* probes, int width, int64_t size,
                                    double* numbers) {
  return over_owners(&Probes::sum, probes, width, size, numbers);
}

halocart_status halocart_probes_min(const halocart_probes* probes, int width, int64_t size,
                                    double* numbers) {
  return over_owners(&Probes::min, probes, width, size, numbers);
}

halocart_status halocart_probes_max(const halocart_probes* probes, int width, int64_t size,
                                    double* numbers) {
  return over_owners(&Probes::max, probes, width, size, numbers);
}

halocart_status halocart_probes_inject(const halocart_probes* probes, const halocart_field* field,
                                       int64_t size, const double* amounts) {
  return guarded([&] {
    const ValueType type = idle(field).type();
    if (type < ValueType::float32)
      fail("inject cannot add to field '", field->name(), "', which holds integers");
    if (size % info(type).scalars != 0)
      fail("inject got ", size, " numbers, but a complex amount is two");
    to_mirrors(*field);
    inject(given(probes, "set of probes")->probes, *field,
           given_array(amounts, size, "array of amounts").data(), size / info(type).scalars);
    from_mirrors(*field);
  });
}

halocart_status halocart_query(int field_count, halocart_field* const* fields, int64_t point_count,
                               const double* points, const halocart_probe_options* options,
                               int64_t size, double* values) {
  return guarded([&] {
    const std::vector<AnyField> list = fields_to_probe(field_count, fields);
    std::vector<Point> mine;
    agree(common_grid("query", list).graph, [&] { mine = points_of(point_count, points); });
    deliver(query(list, mine, options_of(options)), size, values);
  });
}

void halocart_probes_free(halocart_probes* probes) { delete probes; }
