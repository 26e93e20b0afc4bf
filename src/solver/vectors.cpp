#include "solver/vectors.hpp"

#include <halocart/stencil/apply.hpp>

#include "field/walls.hpp"
#include "geometry/staggering.hpp"

namespace halocart::detail {
namespace {

/// `Single` makes the count of components a constant, so that the usual case is vectorised.
template <bool Single>
void combine_fields(double a, const Field<double>& x, double b, const Field<double>& y) {
  const int components = x.components();
  apply(
      "halocart combine", read(x), update(y), KOKKOS_LAMBDA(In<double> from, Out<double> to) {
        const int count = Single ? 1 : components;
        for (int c = 0; c < count; ++c) to[c]() = a * from[c]() + b * to[c]();
      });
}

/// A value on a wall stands for half of the volume between its neighbouring centres.
struct WallShare {
  WallShare(const Field<double>& field, int axis) {
    if (field.grid().periodic()[axis] || !on_faces(field.location(), axis)) return;
    first = 0;
    last = field.grid().cells()[axis];
  }
  KOKKOS_FORCEINLINE_FUNCTION double operator()(Index i) const {
    return i == first || i == last ? 0.5 : 1;
  }
  Index first = -1, last = -1;
};

template <bool Single>
double integral_of_product(const Field<double>& a, const Field<double>& b) {
  const int components = a.components();
  const WallShare x(a, 0);
  const WallShare y(a, 1);
  const WallShare z(a, 2);
  double total = 0;
  reduce(
      "halocart product", read(a), read(b), position(), sum_into(total),
      KOKKOS_LAMBDA(In<double> first, In<double> second, Position p, Out<double> term) {
        const int count = Single ? 1 : components;
        double sum = 0;
        for (int c = 0; c < count; ++c) sum += first[c]() * second[c]();
        term() = sum * (x(p.i) * p.dx * (y(p.j) * p.dy * z(p.k) * p.dz));
      });
  return total;
}

}  // namespace

FieldVector vector_like(const FieldVector& model, std::string_view name) {
  FieldVector vector;
  for (const Field<double>& field : model)
    vector.push_back(field.like(text(name, " of ", field.name())));
  return vector;
}

void clear_wall_values(const FieldVector& vector) {
  for (const Field<double>& field : vector) {
    for (int c = 0; c < field.components(); ++c) {
      for (int wall = 0; wall < 6; ++wall) {
        const WallCondition& condition = state_of(field).walls->conditions[c][wall / 2][wall % 2];
        if (condition.set_at == 0 || condition.kind == WallKind::custom) continue;
        const bool is_fixed = condition.kind == WallKind::dirichlet;
        field.set_boundary(robin(is_fixed ? 1 : condition.rate, is_fixed ? 0 : 1, 0.0),
                           static_cast<Wall>(wall), c);
      }
    }
  }
}

void combine(double a, const FieldVector& x, double b, const FieldVector& y) {
  for (std::size_t n = 0; n < x.size(); ++n)
    (x[n].components() == 1 ? combine_fields<true> : combine_fields<false>)(a, x[n], b, y[n]);
}

double mean_product(const FieldVector& x, const FieldVector& y) {
  double total = 0;
  for (std::size_t n = 0; n < x.size(); ++n)
    total += (x[n].components() == 1 ? integral_of_product<true>
                                     : integral_of_product<false>)(x[n], y[n]);
  for (int axis = 0; axis < 3; ++axis)
    total /= x[0].grid().upper()[axis] - x[0].grid().lower()[axis];
  return total;
}

}  // namespace halocart::detail
