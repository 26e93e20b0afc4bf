#include "solver/coarsening.hpp"

#include <algorithm>
#include <limits>

#include "base/boxes.hpp"

namespace halocart::detail {
namespace {

/// Pairs up to this many times as wide as the narrowest are joined. Below 1.5, the cell that an odd
/// count leaves over could keep all others from pairing. No usual grid lands exactly on this ratio.
constexpr double widest_pair = 1.57;

std::vector<Index> pairs_along(const std::vector<double>& faces, double limit, bool downward) {
  const auto cells = std::ssize(faces) - 1;
  const Index step = downward ? -1 : 1;
  const Index end = downward ? 0 : cells;
  std::vector<Index> starts{cells - end};
  while (starts.back() != end) {
    const Index at = starts.back();
    const bool joins = at + step != end && std::abs(faces[at + 2 * step] - faces[at]) <= limit;
    starts.push_back(at + (joins ? 2 : 1) * step);
  }
  if (downward) std::ranges::reverse(starts);
  return starts;
}

Split with_blocks_of(const Split& split, Index thickness) {
  std::array<std::vector<Index>, 3> kept;
  for (int axis = 0; axis < 3; ++axis) {
    const Index cells = split.cuts(axis).back();
    kept[axis] = {0};
    for (const Index cut : split.cuts(axis)) {
      if (cut - kept[axis].back() >= thickness && cells - cut >= thickness)
        kept[axis].push_back(cut);
    }
    kept[axis].push_back(cells);
  }
  return Split(std::move(kept));
}

}  // namespace

Groups pair_up(const Axes& axes, int depth) {
  double narrowest = std::numeric_limits<double>::infinity();
  for (const GridAxis& axis : axes) {
    for (Index i = 0; i + 2 <= axis.cells(); ++i)
      narrowest = std::min(narrowest, axis.faces()[i + 2] - axis.faces()[i]);
  }
  // The direction alternates, so that a cell which is left over is the first to pair next time.
  Groups groups;
  for (int axis = 0; axis < 3; ++axis)
    groups[axis] = pairs_along(axes[axis].faces(), widest_pair * narrowest, depth % 2 == 1);
  return groups;
}

Geometry coarsened(const Geometry& fine, const Groups& groups) {
  std::array<std::vector<Index>, 3> cuts;
  const auto coarse_axis = [&](int axis) {
    const std::vector<Index>& starts = groups[axis];
    for (const Index cut : fine.split.cuts(axis))
      cuts[axis].push_back(std::ranges::lower_bound(starts, cut) - starts.begin());
    std::vector<double> faces(starts.size());
    std::ranges::transform(starts, faces.begin(), [&](Index i) { return fine.axes[axis].face(i); });
    return GridAxis(axis, std::move(faces), fine.axes[axis].periodic());
  };
  Axes axes{coarse_axis(0), coarse_axis(1), coarse_axis(2)};
  return {std::move(axes), Split(std::move(cuts))};
}

std::optional<Split> merged(const Split& split) {
  for (Index thickness = 2;; thickness *= 2) {
    Split fewer = with_blocks_of(split, thickness);
    if (fewer.parts() != Parts{1, 1, 1} && Box{{}, fewer.largest()}.count() < fewest_cells)
      continue;
    if (fewer.parts() == split.parts()) return std::nullopt;
    return fewer;
  }
}

std::vector<Link> links(const GridAxis& fine, const GridAxis& coarse,
                        const std::vector<Index>& starts, const std::array<bool, 2>& fixed,
                        Index first, Index last) {
  if (!fine.periodic()) {
    first = std::max<Index>(first, 0);
    last = std::min(last, fine.cells());
  }
  std::vector<Link> all;
  for (Index i = first; i < last; ++i) {
    const Index image = wrap(i, fine.cells());
    const Index group = std::ranges::upper_bound(starts, image) - starts.begin() - 1;
    const Index own = group + (i - image) / fine.cells() * coarse.cells();
    if (starts[group + 1] - starts[group] == 1) {
      all.push_back({i, own, 1});
      continue;
    }
    const int side = image == starts[group] ? 0 : 1;
    const Index other = own + (side == 0 ? -1 : 1);
    const double share = (coarse.width(false, own) - fine.width(false, i)) /
                         (coarse.width(false, own) + coarse.width(false, other));
    if (fine.periodic() || (other >= 0 && other < coarse.cells())) {
      all.push_back({i, own, 1 - share});
      all.push_back({i, other, share});
    } else {
      all.push_back({i, own, fixed[side] ? 1 - 2 * share : 1});
    }
  }
  return all;
}

}  // namespace halocart::detail
