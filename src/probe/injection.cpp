#include "probe/injection.hpp"

#include <algorithm>

#include <halocart/detail/base/for_each_point.hpp>

#include "base/boxes.hpp"
#include "geometry/staggering.hpp"
#include "geometry/weights.hpp"

namespace halocart::detail {
namespace {

/// By local index. Each of four values may be held twice, at both ends of a periodic axis.
struct HeldWeights {
  std::array<Index, 8> index{};
  std::array<double, 8> weight{};
  int count = 0;
};

/// The weights of the values that this rank holds.
HeldWeights held_weights(const FieldState& field, int axis, const AxisPoint& point,
                         Interpolation method, const PrescribedWalls& walls) {
  const GridAxis& along = field.grid.geometry.axes[axis];
  const bool staggered = on_faces(field.options.location, axis);
  const Index values = along.values(staggered);
  const Weights all = weights_with_walls(along, staggered, point, method, walls[axis]).values;
  HeldWeights held;
  for (int n = 0; n < all.count; ++n) {
    for (Index local = wrap(all.index[n] - field.layout.block.lower[axis], values);
         local < field.layout.held.upper[axis]; local += values) {
      held.index[held.count] = local;
      held.weight[held.count++] = all.weight[n];
    }
  }
  return held;
}

template <class S>
struct AddShares {
  const Place* targets;
  const Injection::Share* shares;
  const double* amounts;
  S* origin;
  Index x_step, y_step, z_step;
  Index width;  ///< the amounts for each point
  int scalars;
  const S* scale;
  Index scale_x, scale_y, scale_z;

  KOKKOS_INLINE_FUNCTION void operator()(Index n, Index /*j*/, Index /*k*/) const {
    const Place target = targets[n];
    const Index value = target.i * x_step + target.j * y_step + target.k * z_step;
    const double factor =
        scale != nullptr ? scale[target.i * scale_x + target.j * scale_y + target.k * scale_z] : 1;
    for (Index w = 0; w < scalars; ++w) {
      S& number = origin[value * scalars + w];
      for (Index s = target.number; s < targets[n + 1].number; ++s) {
        number += static_cast<S>(shares[s].weight * amounts[shares[s].point * width + w] * factor);
      }
    }
  }
};

/// Calls `use` with the AddShares of the field's precision.
template <class Use>
void with_adder(const Injection::Addition& addition, const Table<Place>& targets,
                const Table<Injection::Share>& shares, const Use& use) {
  const auto use_for = [&]<class S>(S) {
    const auto& [origin, steps, amounts, width, scalars, is_single, scale, apart] = addition;
    use(AddShares<S>{targets.device(), shares.device(), amounts, reinterpret_cast<S*>(origin),
                     steps[0], steps[1], steps[2], width, scalars,
                     reinterpret_cast<const S*>(scale), apart[0], apart[1], apart[2]});
  };
  addition.is_single ? use_for(0.0F) : use_for(0.0);
}

}  // namespace

void Injection::plan(const FieldState& field, const std::vector<Point>& points,
                     Interpolation method, const PrescribedWalls& walls) {
  struct Entry {
    Index value;
    Index order;
    Share share;
  };
  const Strides dense = dense_strides(field.layout.held.upper);
  std::vector<Entry> entries;
  for (Index point = 0; point < std::ssize(points); ++point) {
    const std::optional<GridPoint> located = field.grid.geometry.locate(points[point]);
    if (!located) continue;
    const HeldWeights x = held_weights(field, 0, (*located)[0], method, walls);
    const HeldWeights y = held_weights(field, 1, (*located)[1], method, walls);
    const HeldWeights z = held_weights(field, 2, (*located)[2], method, walls);
    loop_over({{}, {x.count, y.count, z.count}}, [&](Index i, Index j, Index k) {
      entries.push_back({offset_of({x.index[i], y.index[j], z.index[k]}, dense),
                         std::ssize(entries),
                         {point, x.weight[i] * y.weight[j] * z.weight[k]}});
    });
  }
  std::ranges::sort(entries, {},
                    [](const Entry& entry) { return std::pair(entry.value, entry.order); });

  shares_.values.clear();
  targets_.values.clear();
  Index previous = -1;
  for (const auto& [value, order, share] : entries) {
    if (value != previous) {
      targets_.values.push_back({static_cast<std::int32_t>(value % dense[1]),
                                 static_cast<std::int32_t>(value % dense[2] / dense[1]),
                                 static_cast<std::int32_t>(value / dense[2]),
                                 std::ssize(shares_.values)});
    }
    shares_.values.push_back(share);
    previous = value;
  }
  targets_.values.push_back({0, 0, 0, std::ssize(shares_.values)});
  shares_.publish();
  targets_.publish();
}

Injection::Addition::Addition(const FieldState& field, int component, const double* numbers,
                              const FieldState* by)
    : origin(field.storage.origin + component * field.layout.strides[3] * field.value_bytes),
      strides(field.layout.strides),
      amounts(numbers + Index{component} * info(field.type).scalars),
      width(Index{field.options.components} * info(field.type).scalars),
      scalars(info(field.type).scalars),
      is_single(info(field.type).scalar_bytes() == sizeof(float)),
      scale(by != nullptr ? by->storage.origin : nullptr),
      scale_strides(by != nullptr ? by->layout.strides : Strides{}) {}

void Injection::add(const Addition& addition) const {
  with_adder(addition, targets_, shares_, [&](const auto& adder) {
    for_each_point("halocart inject", {{}, {std::ssize(targets_.values) - 1, 1, 1}}, adder);
  });
}

void Injection::add_within(const Addition& addition, const Box& box) const {
  with_adder(addition, targets_, shares_, [&](const auto& adder) {
    for_each_within(std::span(targets_.values).first(targets_.values.size() - 1), box,
                    [&](Index n) { adder(n, 0, 0); });
  });
}

}  // namespace halocart::detail
