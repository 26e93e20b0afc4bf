#include "solver/levels.hpp"

#include <cmath>

#include "field/walls.hpp"

namespace halocart::detail {

void Levels::set_walls(const Field<double>& field) const {
  for (int wall = 0; wall < 6; ++wall) {
    if (grid.periodic()[wall / 2]) continue;
    const bool is_fixed = std::isinf(rates_[wall]);
    field.set_boundary(robin(is_fixed ? 1 : rates_[wall], is_fixed ? 0 : 1, 0.0),
                       static_cast<Wall>(wall));
  }
}

void Levels::prepare(const Field<double>& u, int component, const Coefficients& coefficients) {
  const auto* beta = std::get_if<double>(&coefficients.beta);
  if (beta != nullptr && (!std::isfinite(*beta) || *beta <= 0))
    fail("the solver's beta must be finite and above 0, but is ", *beta);
  if (!std::isfinite(coefficients.shift) || coefficients.shift < 0)
    fail("the solver's shift must be finite and 0 or more, but is ", coefficients.shift);
  Rates rates{};
  FixedWalls fixed{};
  bool is_uniform = beta != nullptr && !coefficients.sigma;
  for (int wall = 0; wall < 6; ++wall) {
    const GridAxis& along = state_of(grid).geometry.axes[wall / 2];
    if (along.periodic()) continue;
    const WallCondition& condition = state_of(u).walls->conditions[component][wall / 2][wall % 2];
    if (condition.kind == WallKind::custom || condition.kind == WallKind::none) {
      fail("the solver needs dirichlet, neumann or robin on every wall, but field '", u.name(),
           "' has none of them at the ", wall % 2 == 0 ? "lower " : "upper ", axis_names[wall / 2],
           " wall");
    }
    fixed[wall / 2][wall % 2] = condition.kind == WallKind::dirichlet;
    rates[wall] = condition.kind == WallKind::dirichlet ? HUGE_VAL : condition.rate;
    leaks[wall / 2][wall % 2] =
        rates[wall] == 0
            ? 0
            : 2 / (1 +
                   2 / (rates[wall] * along.width(false, wall % 2 == 0 ? 0 : along.cells() - 1)));
    is_uniform = is_uniform && condition.kind != WallKind::robin;
  }

  shift_ = coefficients.shift;
  bool is_new = std::exchange(rates_, rates) != rates;
  if (is_new && direction_) set_walls(*direction_);
  if (is_uniform) {
    medium.reset();
    is_new = is_new || !uniform || beta_ != *beta;
    if (!uniform) uniform.emplace(grid, 0);
    beta_ = *beta;
    if (is_new) uniform->prepare(fixed, beta_);
    return;
  }
  uniform.reset();
  is_new = is_new || !medium;
  if (!medium) medium.emplace(grid);
  if (is_new) {
    set_walls(medium->solution);
    set_walls(medium->scratch);
  }
  medium->prepare(coefficients, leaks);
}

void Levels::cycle() { medium ? medium->cycle() : uniform.value().cycle(shift_); }

const Field<double>& Levels::direction() {
  if (!direction_) set_walls(direction_.emplace(grid, "solver direction"));
  return *direction_;
}

}  // namespace halocart::detail
