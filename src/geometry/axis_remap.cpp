#include "geometry/axis_remap.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace halocart::detail {
namespace {

/// Where the volume of value `i` begins.
double edge_of(const GridAxis& axis, bool staggered, Index i) {
  const double edge = staggered ? axis.coordinate(false, i - 1) : axis.face(i);
  return axis.periodic() ? edge : std::clamp(edge, axis.lower(), axis.upper());
}

/// The value whose volume holds `x`.
Index value_at(const GridAxis& axis, bool staggered, double x) {
  const Index values = axis.values(staggered);
  Index low = axis.periodic() ? -values : 0;
  Index high = axis.periodic() ? 2 * values : values;
  while (high - low > 1) {
    const Index middle = low + (high - low) / 2;
    (edge_of(axis, staggered, middle) <= x ? low : high) = middle;
  }
  return low;
}

}  // namespace

std::optional<std::string> other_domain(const Axes& from, const Axes& to) {
  for (int axis = 0; axis < 3; ++axis) {
    const GridAxis& a = from[axis];
    const GridAxis& b = to[axis];
    if (a.periodic() != b.periodic())
      return text("the ", axis_names[axis], " axis is periodic in one grid only");
    if (std::abs(a.lower() - b.lower()) > std::min(a.tolerance(0), b.tolerance(0)) ||
        std::abs(a.upper() - b.upper()) >
            std::min(a.tolerance(a.cells() - 1), b.tolerance(b.cells() - 1))) {
      return text(axis_names[axis], " runs from ", a.lower(), " to ", a.upper(),
                  " in the old grid, and from ", b.lower(), " to ", b.upper(), " in the new");
    }
  }
  return std::nullopt;
}

bool have_same_cells(const GridAxis& a, const GridAxis& b) {
  return a.cells() == b.cells() && !a.first_other_face(b.faces());
}

Stretch AxisRemap::sources_of(const GridAxis& from, const GridAxis& to, bool staggered,
                              Stretch targets) {
  if (targets.first >= targets.last) return {};
  constexpr Index neighbours = 2;  // that a slope at a wall takes
  const Index first = value_at(from, staggered, edge_of(to, staggered, targets.first)) - neighbours;
  const Index last =
      value_at(from, staggered, edge_of(to, staggered, targets.last)) + 1 + neighbours;
  if (from.periodic()) return {first, last};
  return {std::max<Index>(first, 0), std::min(last, from.values(staggered))};
}

AxisRemap::AxisRemap(const GridAxis& from, const GridAxis& to, bool staggered, Stretch targets)
    : staggered_(staggered) {
  const Stretch sources = sources_of(from, to, staggered, targets);
  const auto old_edge = [&](Index i) { return edge_of(from, staggered, i); };
  for (Index s = sources.first; s < sources.last; ++s)
    volumes_.push_back({from.coordinate(staggered, s), (old_edge(s + 1) - old_edge(s)) / 2});
  ramps_.resize(volumes_.size());

  for (Index t = targets.first; t < targets.last; ++t) {
    const double low = edge_of(to, staggered, t);
    const double high = edge_of(to, staggered, t + 1);
    const std::size_t start = overlaps_.size();
    double width = 0;
    for (Index s = value_at(from, staggered, low); s < sources.last && old_edge(s) < high; ++s) {
      const double begin = std::max(low, old_edge(s));
      const double end = std::min(high, old_edge(s + 1));
      overlaps_.push_back(
          {s - sources.first, end - begin, ((begin - old_edge(s)) + (end - old_edge(s + 1))) / 2});
      width += end - begin;
    }
    for (Overlap& overlap : std::span(overlaps_).subspan(start)) overlap.weight /= width;
    ends_.push_back(std::ssize(overlaps_));
    nearest_.push_back(value_at(from, staggered, to.coordinate(staggered, t)) - sources.first);
  }
}

AxisRemap::Ramp AxisRemap::ramp_at(std::span<const double> line, Index n,
                                   const Bounds& bounds) const {
  const auto slope_between = [&](Index a, Index b) {
    return (line[b] - line[a]) / (volumes_[b].coordinate - volumes_[a].coordinate);
  };
  const Index last = std::ssize(line) - 1;
  Ramp ramp{0, bounds};
  if (n > 0 && n < last) {
    const auto [lowest, highest] = std::minmax({line[n - 1], line[n], line[n + 1]});
    ramp = {slope_between(n - 1, n + 1), {lowest, highest}};
  } else if (!staggered_ && last >= 2) {
    // An end of the line that is used is at a wall. A value on the wall itself stays flat, and so
    // stays.
    const Index inward = n == 0 ? 1 : -1;
    const double near = slope_between(n, n + inward);
    const double far = slope_between(n + inward, n + 2 * inward);
    ramp.slope = std::clamp(near, std::min(far, 0.0), std::max(far, 0.0));
  }
  const double steepest = std::min(line[n] - ramp.bounds.lowest, ramp.bounds.highest - line[n]) /
                          volumes_[n].half_width;
  if (!(steepest > 0) || !std::isfinite(ramp.slope)) return {0, {line[n], line[n]}};
  ramp.slope = std::clamp(ramp.slope, -steepest, steepest);
  return ramp;
}

void AxisRemap::average(std::span<const double> line, const Bounds& bounds,
                        std::span<double> result) {
  for (Index n = 0; n < std::ssize(line); ++n) ramps_[n] = ramp_at(line, n, bounds);
  Index next = 0;
  for (std::size_t t = 0; t < ends_.size(); ++t) {
    // The two clamps take back only rounding errors.
    double sum = 0;
    Bounds seen{HUGE_VAL, -HUGE_VAL};
    for (; next < ends_[t]; ++next) {
      const auto [source, weight, offset] = overlaps_[next];
      const auto& [slope, own] = ramps_[source];
      const double value =
          std::min(std::max(line[source] + slope * offset, own.lowest), own.highest);
      sum += weight * value;
      seen = {std::min(seen.lowest, value), std::max(seen.highest, value)};
    }
    result[t] = std::min(std::max(sum, seen.lowest), seen.highest);
  }
}

void AxisRemap::pick(std::span<const double> line, std::span<double> result) const {
  std::ranges::transform(nearest_, result.begin(), [&](Index source) { return line[source]; });
}

}  // namespace halocart::detail
