#include "solver/transfer.hpp"

#include "base/boxes.hpp"
#include "field/halo_update.hpp"

namespace halocart::detail {
namespace {

template <int Most, bool Adds>
struct WeightedSum {
  using Taps = Transfer::Taps<Most>;
  const Taps *x, *y, *z;
  double* to;
  const double* from;
  Index to_y, to_z, from_y, from_z;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Index j, Index k) const {
    // One sum for each column, so that the additions need not wait for each other.
    Kokkos::Array<double, Most> columns{};
    for (int c = 0; c < z[k].count; ++c) {
      for (int b = 0; b < y[j].count; ++b) {
        const double* row = from + y[j].index[b] * from_y + z[k].index[c] * from_z;
        const double weight = y[j].weight[b] * z[k].weight[c];
        for (int a = 0; a < Most; ++a) columns[a] += weight * row[x[i].index[a]];
      }
    }
    double sum = 0;
    for (int a = 0; a < Most; ++a) sum += x[i].weight[a] * columns[a];
    double& value = to[i + j * to_y + k * to_z];
    value = Adds ? value + sum : sum;
  }
};

/// `widths` are the ghosts that the taps reach on an axis that is divided.
template <bool Adds, int Most>
void take_sums(const char* label, FieldState& to, FieldState& from,
               const std::array<Table<Transfer::Taps<Most>>, 3>& taps, std::array<int, 2> widths) {
  Reach reach{.diagonals = true};
  for (int axis = 0; axis < 3; ++axis) {
    if (from.grid.geometry.split.divides(axis)) reach.widths[axis] = widths;
  }
  HaloUpdate update(from.grid);
  update.need_copies(from, reach);
  update.start();
  update.finish();
  for_each_point(label, to.layout.own,
                 WeightedSum<Most, Adds>{taps[0].device(), taps[1].device(), taps[2].device(),
                                         reinterpret_cast<double*>(to.storage.origin),
                                         reinterpret_cast<const double*>(from.storage.origin),
                                         to.layout.strides[1], to.layout.strides[2],
                                         from.layout.strides[1], from.layout.strides[2]});
  after_write(to);
}

template <int Most>
void add_tap(Transfer::Taps<Most>& taps, const GridState& source, int axis, Index index,
             double weight) {
  const Geometry& geometry = source.geometry;
  index = geometry.split.divides(axis) ? index - geometry.split.block(source.part).lower[axis]
                                       : wrap(index, geometry.axes[axis].cells());
  for (int n = taps.count; n < Most; ++n) taps.index[n] = static_cast<std::int32_t>(index);
  taps.weight[taps.count++] = weight;
}

}  // namespace

void Transfer::plan(const GridState& fine, const GridState& coarse, const Groups& groups,
                    const FixedWalls& walls) {
  const Box fine_block = fine.geometry.split.block(fine.part);
  const Box coarse_block = coarse.geometry.split.block(coarse.part);
  for (int axis = 0; axis < 3; ++axis) {
    const GridAxis& fine_axis = fine.geometry.axes[axis];
    const GridAxis& coarse_axis = coarse.geometry.axes[axis];
    std::vector<Taps<2>>& up = up_[axis].values;
    std::vector<Taps<4>>& down = down_[axis].values;
    up.assign(fine_block.extent(axis), {});
    down.assign(coarse_block.extent(axis), {});
    for (const Link& link : links(fine_axis, coarse_axis, groups[axis], walls[axis],
                                  fine_block.lower[axis] - 1, fine_block.upper[axis] + halo)) {
      if (const Index n = link.fine - fine_block.lower[axis]; n >= 0 && n < std::ssize(up))
        add_tap(up[n], coarse, axis, link.coarse, link.weight);
      if (const Index n = link.coarse - coarse_block.lower[axis]; n >= 0 && n < std::ssize(down)) {
        add_tap(down[n], fine, axis, link.fine,
                link.weight * fine_axis.width(false, link.fine) /
                    coarse_axis.width(false, link.coarse));
      }
    }
    up_[axis].publish();
    down_[axis].publish();
  }
}

void Transfer::restrict_to(const Field<double>& coarse, const Field<double>& fine) const {
  take_sums<false>("halocart restrict", state_of(coarse), state_of(fine), down_, {1, halo});
}

void Transfer::add_interpolated(const Field<double>& fine, const Field<double>& coarse) const {
  take_sums<true>("halocart interpolate", state_of(fine), state_of(coarse), up_, {1, 1});
}

}  // namespace halocart::detail
