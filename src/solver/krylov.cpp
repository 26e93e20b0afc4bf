// A method runs until the residual that it carries along is small. Then the true one is computed,
// and if that is not small too, the method starts again from it.

#include <algorithm>
#include <cmath>

#include <halocart/solver/krylov.hpp>
#include <halocart/stencil/apply.hpp>

#include "solver/levels.hpp"
#include "solver/vectors.hpp"
#include "solver/wall_values.hpp"

namespace halocart {
namespace detail {
namespace {

void validate_system(const FieldVector& x, const FieldVector& b, const KrylovOptions& options) {
  if (x.empty() || x.size() != b.size())
    fail("solve needs a right side for each unknown field, but got ", b.size(), " for ", x.size());
  state_of(x[0].grid())
      .check_call("solve", x[0].name(), x.size(), options.method, options.tolerance,
                  options.absolute_tolerance, options.max_iterations);
  for (std::size_t n = 0; n < x.size(); ++n) {
    if (x[n].grid() != x[0].grid() || b[n].grid() != x[0].grid() ||
        b[n].location() != x[n].location() || b[n].components() != x[n].components())
      fail("solve needs '", x[n].name(), "' and '", b[n].name(), "' on the grid of '", x[0].name(),
           "', with the same location and components");
    if (std::ranges::count(x, x[n]) + std::ranges::count(b, x[n]) > 1)
      fail("solve got the unknown '", x[n].name(), "' twice");
  }
  if (!options.preconditioners.empty() && options.preconditioners.size() != x.size())
    fail("solve needs no preconditioner, or one for each field, but got ",
         options.preconditioners.size(), " for ", x.size());
  if (!(options.tolerance >= 0) || !(options.absolute_tolerance >= 0))
    fail("the tolerances of solve must be 0 or more");
}

class KrylovSolve {
 public:
  KrylovSolve(const SystemOperator& a, const FieldVector& x, const FieldVector& b,
              const KrylovOptions& options)
      : a_(a),
        x_(x),
        b_(b),
        options_(options),
        residual_(work("residual")),
        image_(work("image")),
        direction_(vector_like(x, "direction")) {}

  Convergence run() {
    const double of_zero = take_residual(direction_);
    const double of_start = choose_start();
    clear_wall_values(direction_);
    for (const Field<double>& field : direction_) field.fill(0);
    a_(direction_, image_);
    if (mean_product(image_, image_) > 0)
      refuse(
          "the operator is not linear, since it makes something of 0; move such terms, and the "
          "values of custom walls, to the right side");
    if (of_start == 0) return {};
    // Against 0, a large constant in the solution would hide the rest. But it does tell what
    // rounding allows.
    const double rounding = std::min(options_.tolerance, 1e-15) * of_zero;
    goal_ = std::max({options_.tolerance * of_start, options_.absolute_tolerance, rounding});
    if (!options_.preconditioners.empty()) improved_ = work("correction");
    for (double before = HUGE_VAL;; before = result_.residual) {
      result_.residual = take_residual(x_);
      result_.relative_residual = result_.residual / of_start;
      const bool has_stalled = has_reached_goal_ && result_.residual > before / 2;
      if (result_.residual <= goal_ ||
          (has_stalled && result_.residual <= options_.tolerance * of_zero))
        return result_;
      const std::string state = text("the relative residual is ", result_.relative_residual,
                                     ", and should be ", goal_ / of_start);
      if (result_.iterations >= options_.max_iterations)
        refuse("it has not converged after ", result_.iterations, " iterations: ", state,
               "; use a preconditioner, or raise max_iterations");
      if (has_stalled)
        refuse("it has stalled after ", result_.iterations, " iterations: ", state,
               "; rounding allows no more, or the operator is not linear");
      has_reached_goal_ = false;
      options_.method == Krylov::bicgstab ? bicgstab() : conjugate_gradients();
    }
  }

 private:
  [[nodiscard]] FieldVector work(std::string_view name) const {
    FieldVector vector = vector_like(x_, name);
    clear_wall_values(vector);
    return vector;
  }

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    fail("cannot solve for '", x_[0].name(), "': ", parts...);
  }

  [[nodiscard]] double finite_product(const FieldVector& first, const FieldVector& second) const {
    const double product = mean_product(first, second);
    if (std::isfinite(product)) return product;
    refuse("after ", result_.iterations,
           " iterations there are NaN or huge numbers, from the guess, the right side, the "
           "operator or a preconditioner");
  }

  /// Returns its size.
  double take_residual(const FieldVector& of) {
    a_(of, residual_);
    combine(1, b_, -1, residual_);
    return std::sqrt(finite_product(residual_, residual_));
  }

  /// Replaces the guess by constants amid the walls' values, or else 0, if those are better.
  /// Returns the size of the residual. `direction_` must be 0, with the walls of `x_`.
  double choose_start() {
    for (const Field<double>& field : direction_) {
      for (int c = 0; c < field.components(); ++c) {
        if (const std::optional<WallValues> values = range_of_wall_values(state_of(field), c))
          field.fill(values->middle, c);
      }
    }
    const double of_constants = take_residual(direction_);
    const double of_guess = take_residual(x_);
    if (of_constants < of_guess) combine(1, direction_, 0, x_);
    return std::min(of_constants, of_guess);
  }

  const FieldVector& preconditioned(FieldVector& vector) {
    if (improved_.empty()) return vector;
    for (std::size_t n = 0; n < vector.size(); ++n) {
      const FieldOperator& improve = options_.preconditioners[n];
      improve ? improve(vector[n], improved_[n]) : combine(1, {vector[n]}, 0, {improved_[n]});
    }
    return improved_;
  }

  /// Returns whether the goal is reached.
  bool step(double length, const FieldVector& direction, const FieldVector& image) {
    combine(length, direction, 1, x_);
    combine(-length, image, 1, residual_);
    size_ = std::sqrt(finite_product(residual_, residual_));
    // Far below the residual that it began with, the one that is carried along has lost touch.
    has_reached_goal_ = size_ <= std::max(goal_, 1e-16 * result_.residual);
    return has_reached_goal_;
  }

  void conjugate_gradients() {
    for (double last = HUGE_VAL; result_.iterations < options_.max_iterations;) {
      const FieldVector& toward = preconditioned(residual_);
      const double alignment = finite_product(residual_, toward);
      combine(1, toward, alignment / std::exchange(last, alignment), direction_);
      a_(direction_, image_);
      const double energy = finite_product(direction_, image_);
      if (alignment <= 0 || energy <= 0) {
        refuse("conjugate gradients broke down in iteration ", result_.iterations + 1, ", since ",
               alignment <= 0 ? "a preconditioner" : "the operator",
               " is not positive; change its sign, or use Krylov::bicgstab");
      }
      ++result_.iterations;
      if (step(alignment / energy, direction_, image_)) return;
    }
  }

  /// It returns where a divisor all but vanishes, since a new start mends that.
  void bicgstab() {
    if (shadow_.empty()) {
      shadow_ = work("first residual");
      second_image_ = work("second image");
    }
    combine(1, residual_, 0, shadow_);
    combine(1, residual_, 0, direction_);
    double alignment = result_.residual * result_.residual;
    for (const int first = result_.iterations; result_.iterations < options_.max_iterations;) {
      const FieldVector& along = preconditioned(direction_);
      a_(along, image_);
      const double slope = finite_product(shadow_, image_);
      if (std::abs(slope) <= 1e-14 * result_.residual * std::sqrt(finite_product(image_, image_))) {
        if (result_.iterations > first) return;
        refuse("BiCGStab broke down in iteration ", first + 1,
               ", since the operator takes the residual to 0 or to a right angle; it may be "
               "singular, or have no symmetric part");
      }
      ++result_.iterations;
      const double length = alignment / slope;
      if (step(length, along, image_)) return;

      const FieldVector& across = preconditioned(residual_);
      a_(across, second_image_);
      const double squares = finite_product(second_image_, second_image_);
      const double smoothing = squares > 0 ? finite_product(second_image_, residual_) / squares : 0;
      if (smoothing == 0 || step(smoothing, across, second_image_)) return;
      const double last = std::exchange(alignment, finite_product(shadow_, residual_));
      if (std::abs(alignment) <= 1e-14 * result_.residual * size_) return;
      combine(-smoothing, image_, 1, direction_);
      combine(1, residual_, alignment / last * length / smoothing, direction_);
    }
  }

  const SystemOperator& a_;
  const FieldVector& x_;
  const FieldVector& b_;
  const KrylovOptions& options_;
  FieldVector residual_, image_, direction_, improved_, shadow_, second_image_;
  Convergence result_;  ///< with the last true residual
  double size_ = 0;     ///< of the residual that is carried along
  double goal_ = 0;
  bool has_reached_goal_ = false;
};

void copy_component(const Field<double>& from, int source, const Field<double>& to, int target) {
  apply(
      "halocart copy", read(from), update(to),
      KOKKOS_LAMBDA(In<double> in, Out<double> out) { out[target]() = in[source](); });
}

}  // namespace
}  // namespace detail

Multigrid::Multigrid(const Field<double>& like, const Coefficients& coefficients) {
  if (like.location() != Location::cell)
    detail::fail("Multigrid is for fields at the cell centres, but '", like.name(), "' is at ",
                 detail::name_of(like.location()));
  for (int c = 0; c < like.components(); ++c)
    levels_.emplace_back(std::make_shared<detail::Levels>(like.grid()))
        ->prepare(like, c, coefficients);
}

void Multigrid::operator()(const Field<double>& in, const Field<double>& out) const {
  for (const Field<double>& field : {in, out}) {
    if (field.grid() != levels_[0]->grid || field.location() != Location::cell ||
        field.components() != std::ssize(levels_))
      detail::fail("field '", field.name(),
                   "' is not like the one that this Multigrid was made for");
  }
  for (int c = 0; c < in.components(); ++c) {
    detail::copy_component(in, c, levels_[c]->rhs(), 0);
    levels_[c]->cycle();
    detail::copy_component(levels_[c]->solution(), 0, out, c);
  }
}

Convergence solve(const SystemOperator& a, const std::vector<Field<double>>& x,
                  const std::vector<Field<double>>& b, const KrylovOptions& options) {
  const detail::ProfiledRegion region("halocart solver");
  detail::validate_system(x, b, options);
  return detail::KrylovSolve(a, x, b, options).run();
}

Convergence solve(const FieldOperator& a, const Field<double>& x, const Field<double>& b,
                  const KrylovOptions& options) {
  const SystemOperator system = [&](const detail::FieldVector& in, const detail::FieldVector& out) {
    a(in[0], out[0]);
  };
  return solve(system, std::vector{x}, std::vector{b}, options);
}

}  // namespace halocart
