#include "stencil/finite.hpp"

#include <halocart/stencil/apply.hpp>

#include "base/with_type.hpp"
#include "field/field_state.hpp"
#include "geometry/staggering.hpp"

namespace halocart::detail {
namespace {

/// Gives a bad value's place in the field, and for a good one `none`.
template <class T>
struct BadPlace {
  int component;
  Index nx, ny, none;

  KOKKOS_INLINE_FUNCTION void operator()(In<T> field, Position at, Out<Index> place,
                                         Out<Index> count) const {
    const bool good = field[component]() * Scalar<T>{0} == T{0};
    place() = good ? none : at.i + nx * (at.j + ny * at.k);
    count() = good ? 0 : 1;
  }
};

template <class T>
std::optional<std::string> find_in(FieldState& field) {
  const auto [nx, ny, nz] = field.domain().extents();
  for (int c = 0; c < field.options.components; ++c) {
    Index first = 0;
    Index count = 0;
    reduce("halocart finite", Typed<In<T>>{{Role::read, &field}}, position(), min_into(first),
           sum_into(count), BadPlace<T>{c, nx, ny, nx * ny * nz});
    if (count == 0) continue;
    const Index3 index{first % nx, first / nx % ny, first / nx / ny};
    Point point{};
    for (int axis = 0; axis < 3; ++axis) {
      point[axis] = field.grid.geometry.axes[axis].coordinate(
          on_faces(field.options.location, axis), index[axis]);
    }
    const std::vector<std::string>& names = field.options.component_names;
    const std::string component = names.empty() ? to_text(c) : text("'", names[c], "'");
    return text(field.options.components > 1 ? text("component ", component, " of ") : "",
                "field '", field.name, "' is NaN or infinite at ", count, " of ", nx * ny * nz,
                " points, first at index ", index, ", position ", point);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> find_non_finite(const AnyField& field) {
  return with_type(field.type(), [&]<class T>(T) -> std::optional<std::string> {
    if constexpr (std::is_integral_v<T>) {
      return std::nullopt;
    } else {
      return find_in<T>(state_of(field));
    }
  });
}

}  // namespace halocart::detail
