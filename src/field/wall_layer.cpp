#include "field/wall_layer.hpp"

#include <cmath>
#include <cstring>

#include <halocart/detail/base/for_each_part.hpp>

#include "base/batch.hpp"
#include "base/with_type.hpp"
#include "field/walls.hpp"
#include "geometry/staggering.hpp"

namespace halocart::detail {
namespace {

constexpr const char* walls_label = "halocart walls";

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T wall_value(WallRule rule, const T& g, const T& mirror, double ratio,
                                         double distance) {
  if (rule == WallRule::on_wall) return g;
  if (rule == WallRule::periodic) return mirror;
  if (rule == WallRule::dirichlet) return static_cast<T>(g + g - mirror);
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(mirror + static_cast<T>(static_cast<double>(g) * distance));
  } else {
    if (rule == WallRule::robin)
      return mirror * static_cast<Scalar<T>>(ratio) + g * static_cast<Scalar<T>>(distance);
    return mirror + g * static_cast<Scalar<T>>(distance);
  }
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T constant_of(const WallLayer& layer) {
  const Kokkos::Array<std::int64_t, 2> bits{{layer.constant_low, layer.constant_high}};
  T constant;
  memcpy(static_cast<void*>(&constant), &bits, sizeof(T));
  return constant;
}

template <class T>
struct WallPoint {
  WallLayer layer;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Index j, Index k) const {
    T* value = reinterpret_cast<T*>(layer.origin) + i + j * layer.y_step + k * layer.z_step;
    const T g =
        layer.table == nullptr
            ? constant_of<T>(layer)
            : reinterpret_cast<const T*>(layer.table)[layer.table_zero + i * layer.table_x +
                                                      j * layer.table_y + k * layer.table_z];
    *value = wall_value(static_cast<WallRule>(layer.rule), g, value[layer.to_mirror], layer.ratio,
                        layer.distance);
  }
};

/// For a launch that serves fields of several types.
struct AnyWallPoint {
  WallLayer layer;
  Index type;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j, Index k) const {
    switch (static_cast<ValueType>(type)) {
      case ValueType::int8:
        return WallPoint<std::int8_t>{layer}(i, j, k);
      case ValueType::uint8:
        return WallPoint<std::uint8_t>{layer}(i, j, k);
      case ValueType::int32:
        return WallPoint<std::int32_t>{layer}(i, j, k);
      case ValueType::uint32:
        return WallPoint<std::uint32_t>{layer}(i, j, k);
      case ValueType::int64:
        return WallPoint<std::int64_t>{layer}(i, j, k);
      case ValueType::uint64:
        return WallPoint<std::uint64_t>{layer}(i, j, k);
      case ValueType::float32:
        return WallPoint<float>{layer}(i, j, k);
      case ValueType::float64:
        return WallPoint<double>{layer}(i, j, k);
      case ValueType::complex64:
        return WallPoint<Kokkos::complex<float>>{layer}(i, j, k);
      case ValueType::complex128:
        return WallPoint<Kokkos::complex<double>>{layer}(i, j, k);
    }
  }
};

/// The usual case, in a loop without a branch.
template <class T, WallRule Rule>
void set_from_constant(const WallLayer& layer, const Box& points) {
  loop_over(points, [origin = reinterpret_cast<T*>(layer.origin), g = constant_of<T>(layer),
                     y = layer.y_step, z = layer.z_step, to_mirror = layer.to_mirror,
                     distance = layer.distance](Index i, Index j, Index k) {
    T* value = origin + i + j * y + k * z;
    *value = wall_value(Rule, g, value[to_mirror], 1, distance);
  });
}

template <class T>
void set_layer(const WallLayer& layer, const Box& points) {
  const auto rule = static_cast<WallRule>(layer.rule);
  if (layer.table != nullptr || rule == WallRule::on_wall || rule == WallRule::robin)
    return loop_over(points, WallPoint<T>{layer});
  if (rule == WallRule::dirichlet) return set_from_constant<T, WallRule::dirichlet>(layer, points);
  if (rule == WallRule::periodic) return set_from_constant<T, WallRule::periodic>(layer, points);
  set_from_constant<T, WallRule::neumann>(layer, points);
}

}  // namespace

Reflection reflection_of(const FieldState& field, int axis, int side, int depth) {
  const Index inward = side == 0 ? 1 : -1;
  const Index first =
      (side == 0 ? 0 : field.domain().upper[axis] - 1) - field.layout.block.lower[axis];
  const bool staggered = on_faces(field.options.location, axis);
  return {first - inward * depth, first + inward * (staggered ? depth : depth - 1)};
}

WallLayer wall_layer(const FieldState& field, int axis, int side, int depth, int component) {
  const WallCondition& condition = field.walls->conditions[component][axis][side];
  const Strides& steps = field.layout.strides;
  const auto [ghost, mirror] = reflection_of(field, axis, side, depth);
  const double* coordinates = host_axis(field, axis).coordinate;
  WallLayer layer{};
  layer.origin = field.storage.origin + component * steps[3] * field.value_bytes;
  layer.y_step = steps[1];
  layer.z_step = steps[2];
  layer.to_mirror = (mirror - ghost) * steps[axis];
  // The wall has the mean of a ghost and its mirror image, and their difference as its gradient.
  const double distance = std::abs(coordinates[mirror] - coordinates[ghost]);
  const double share = 1 / (1 + condition.rate * distance / 2);
  layer.ratio = 2 * share - 1;
  layer.distance = distance * share;
  layer.rule = static_cast<Index>(depth == 0                              ? WallRule::on_wall
                                  : condition.kind == WallKind::dirichlet ? WallRule::dirichlet
                                  : condition.kind == WallKind::robin     ? WallRule::robin
                                                                          : WallRule::neumann);
  if (condition.varies) {
    const Box& plane = condition.plane;
    Strides table = dense_strides(plane.extents());
    table[axis] = 0;
    layer.table = condition.table.device();
    layer.table_zero = -offset_of(plane.lower, table);
    layer.table_x = table[0];
    layer.table_y = table[1];
    layer.table_z = table[2];
  } else {
    std::memcpy(&layer.constant_low, condition.constant.data(), 8);
    std::memcpy(&layer.constant_high, condition.constant.data() + 8, 8);
  }
  return layer;
}

SetLayer layer_setter(ValueType type) {
  return with_type(type, []<class T>(T) -> SetLayer { return set_layer<T>; });
}

void WallLayers::set(ValueType type, const WallLayer& layer, const Box& points) const {
  if (points.empty()) return;
  if (!fields_on_device()) {
    const SetLayer setter = layer_setter(type);
    return for_each_part(walls_label, points, [&](const Box& part) { setter(layer, part); });
  }
  Batch<AnyWallPoint>(grid_.workspace<LaunchTables>())
      .add(points, {layer, static_cast<Index>(type)});
}

void WallLayers::flush() const {
  if (fields_on_device()) Batch<AnyWallPoint>(grid_.workspace<LaunchTables>()).launch(walls_label);
}

}  // namespace halocart::detail
