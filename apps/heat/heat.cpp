// The heat equation dT/dt = div(diffusivity grad T) + source.

#include <cmath>
#include <cstdio>
#include <numbers>

#include "forward_euler.hpp"
#include "measures.hpp"

namespace heat {
namespace {

using Field = hc::Field<double>;

/// What the three schemes share.
class Heat : public app::Simulation {
 public:
  Heat(const app::Setup& setup, std::optional<double> default_initial)
      : material_(setup),
        initial_(setup.config, "initial", default_initial),
        walls_(setup.boundary, setup.grid),
        temperature_(setup.grid, "temperature", {.halo = setup.probe_halo}),
        reports_fluxes_(setup.config.has("report_fluxes") &&
                        setup.config.get<bool>("report_fluxes")) {
    temperature_.set_boundary(hc::neumann(0.0));  // where the config names no condition
    walls_.set(temperature_, 0);
    if (reports_fluxes_) material_.need_faces(setup.grid);
  }

  [[nodiscard]] std::vector<hc::AnyField> fields() const override { return {temperature_}; }

  void initialise() override { initial_.fill(temperature_); }

  void restore(const hc::Metadata& saved) override { walls_.update(temperature_, saved.time); }

  [[nodiscard]] std::vector<app::Quantity> report() const override {
    std::vector<app::Quantity> columns = statistics(temperature_);
    for (int axis = 0; axis < 3 && reports_fluxes_; ++axis) {
      if (temperature_.grid().periodic()[axis]) continue;
      const std::array flows = outflows(temperature_, material_.faces.value()[axis], axis);
      for (int side = 0; side < 2; ++side)
        columns.push_back({std::string("flux_") + app::wall_names[2 * axis + side], flows[side]});
    }
    return columns;
  }

 protected:
  Material material_;
  app::FieldSource initial_;
  app::Walls walls_;
  Field temperature_;

 private:
  bool reports_fluxes_;
};

class ExplicitHeat : public Heat {
 public:
  explicit ExplicitHeat(const app::Setup& setup)
      : Heat(setup, {}),
        spacing_(setup.spacing),
        resolves_walls_(!setup.has_dt),
        next_(temperature_.like("next")) {
    if (material_.uniform && !material_.source) return;
    material_.need_faces(setup.grid);
    if (!material_.source) material_.source.emplace(setup.grid, "source");
  }

  [[nodiscard]] app::TimeStep time_step() const override {
    if (!material_.uniform) {
      const double limit = 1 / largest_own_part(temperature_, nullptr, material_.faces.value());
      return {.preferred = std::min(
                  0.9 * limit,
                  (1 - 1e-12) / largest_own_part(temperature_, &walls_, material_.faces.value())),
              .limit = limit};
    }
    const double diffusivity = *material_.uniform;
    const double limit = 2 / (diffusivity * largest_eigenvalue(temperature_));
    return {.preferred = std::min(
                0.9 * limit, (1 - 1e-12) / (diffusivity * largest_own_part(temperature_, &walls_))),
            .limit = limit};
  }

  [[nodiscard]] std::optional<hc::Program> program(const app::Steps& steps) override {
    if (!walls_.depend_on_time()) return diffusion(steps.dt);
    hc::Program step(temperature_.grid());
    step.call([this, steps](std::int64_t n) {
      const app::Walls::Substep whole{steps.time_of(n), steps.dt};
      for (const auto& [time, dt] :
           resolves_walls_ ? walls_.resolve(whole.time, whole.dt) : std::vector{whole}) {
        walls_.update(temperature_, time);
        diffusion(dt).run(1);
      }
      walls_.update(temperature_, steps.time_of(n + 1));  // for probes and files
    });
    return step;
  }

 private:
  [[nodiscard]] hc::Program diffusion(double dt) const {
    hc::Program step(temperature_.grid());
    const double rate = material_.uniform.value_or(0) * dt;
    if (material_.source) {
      diffuse_material(step, temperature_, next_, material_, dt);
    } else if (spacing_) {
      const auto [dx, dy, dz] = *spacing_;
      diffuse_uniform(step, temperature_, next_, rate / (dx * dx), rate / (dy * dy),
                      rate / (dz * dz));
    } else {
      diffuse_stretched(step, temperature_, next_, rate);
    }
    step.swap_values(temperature_, next_);
    return step;
  }

  std::optional<hc::Point> spacing_;
  bool resolves_walls_;  ///< by cutting steps, unless the user has chosen their length
  Field next_;
};

/// to = a * from + b * to
void blend(double a, const Field& from, double b, const Field& to) {
  hc::apply(
      "blend", hc::read(from), hc::update(to),
      KOKKOS_LAMBDA(hc::In<double> x, hc::Out<double> y) { y() = a * x() + b * y(); });
}

constexpr int most_iterations = 500;

/// Alexander's two-stage method (SIAM J. Numer. Anal. 14, 1977), of second order and L-stable.
class ImplicitHeat : public Heat {
 public:
  explicit ImplicitHeat(const app::Setup& setup)
      : Heat(setup, {}),
        start_(setup.grid, "start of a stage"),
        rhs_(setup.grid, "right side"),
        solver_(setup.grid) {}

  [[nodiscard]] app::TimeStep time_step() const override { return {}; }

  void advance(const app::Steps& steps) override {
    constexpr double part = 1 - 1 / std::numbers::sqrt2;
    constexpr double onward = (1 - part) / part;
    for (std::int64_t n = 0; n < steps.count; ++n) {
      blend(1, temperature_, 0, start_);
      step_backward(steps.time(n) + part * steps.dt, part * steps.dt);
      blend(onward, temperature_, 1 - onward, start_);
      step_backward(steps.time(n + 1), part * steps.dt);
    }
  }

 private:
  /// A backward Euler step from `start_`, which ends at `time`.
  void step_backward(double time, double dt) {
    walls_.update(temperature_, time);
    blend(-1 / dt, start_, 0, rhs_);
    if (material_.source) blend(-1, *material_.source, 1, rhs_);
    solver_.solve(temperature_, rhs_,
                  {.beta = material_.conductivity(),
                   .shift = 1 / dt,
                   .max_iterations = most_iterations,
                   .min_iterations = 2});
  }

  Field start_;
  Field rhs_;
  hc::PoissonSolver solver_;
};

class SteadyHeat : public Heat {
 public:
  explicit SteadyHeat(const app::Setup& setup) : Heat(setup, 0), config_(setup.config) {}

  [[nodiscard]] app::TimeStep time_step() const override { return {.preferred = 1}; }

  void initialise() override {
    Heat::initialise();
    settle();
  }
  void regridded() override { settle(); }

 private:
  void settle() {
    const Field rhs(temperature_.grid(), "right side");
    if (material_.source) blend(-1, *material_.source, 0, rhs);
    const double mean = statistics(temperature_).back().value;
    bool is_held = false;
    for (int wall = 0; wall < 6; ++wall)
      is_held |= walls_.is_dirichlet(static_cast<hc::Wall>(wall)) ||
                 walls_.is_robin(static_cast<hc::Wall>(wall));
    try {
      const hc::Convergence result =
          hc::PoissonSolver(rhs.grid())
              .solve(temperature_, rhs,
                     {.beta = material_.conductivity(), .max_iterations = most_iterations});
      if (rhs.grid().rank() == 0 && std::abs(result.imbalance) > 1e4 * result.residual)
        std::printf("To balance the source and the walls, %g was added to the source.\n",
                    result.imbalance);
    } catch (const hc::Unbalanced& error) {
      config_.refuse(
          "scheme",
          std::string(
              "is \"steady\", but there is no steady state, since the source and the walls ") +
              (error.imbalance < 0 ? "heat" : "cool") +
              " the body for ever; balance them, or make a wall dirichlet or robin");
    }
    if (is_held) return;
    rhs.fill(mean);  // no wall fixes the level, so the heat that was there does
    blend(1, rhs, 1, temperature_);
  }

  app::Table config_;
};

std::string scheme_in(const app::Table& config) {
  // Its default stays out of the run's record, so that older checkpoints still match.
  return config.has("scheme") ? config.choice("scheme", {"explicit", "implicit", "steady"})
                              : "explicit";
}

std::unique_ptr<app::Simulation> make_heat(const app::Setup& setup) {
  const std::string scheme = scheme_in(setup.config);
  if (scheme == "implicit") return std::make_unique<ImplicitHeat>(setup);
  if (scheme == "steady") return std::make_unique<SteadyHeat>(setup);
  return std::make_unique<ExplicitHeat>(setup);
}

}  // namespace
}  // namespace heat

int main(int argc, char** argv) {
  return halocart::app::run(
      argc, argv,
      {.name = "heat",
       .description = "Solves the heat equation on a grid that is split over MPI ranks.",
       .make = heat::make_heat,
       .is_steady = [](const halocart::app::Table& config) {
         return heat::scheme_in(config) == "steady";
       }});
}
