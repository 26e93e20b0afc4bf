// The incompressible Navier-Stokes equations at density 1, by Runge-Kutta steps with projection.

#include <numbers>

#include <halocart/app/app.hpp>

#include "measures.hpp"
#include "tracers.hpp"

namespace flow {
namespace {

namespace app = halocart::app;

constexpr auto stages = hc::runge_kutta::low_storage3;
// How far that method's stable region reaches along the imaginary and the real axis.
constexpr double convective_limit = std::numbers::sqrt3;
constexpr double diffusive_limit = 2.51;

Vector make_vector(const hc::Grid& grid, const std::string& prefix, int halo) {
  Vector vector{Field(grid, prefix + "u", {.halo = halo, .location = hc::Location::x_face}),
                Field(grid, prefix + "v", {.halo = halo, .location = hc::Location::y_face}),
                Field(grid, prefix + "w", {.halo = halo, .location = hc::Location::z_face})};
  for (const Field& component : vector) component.set_boundary(hc::dirichlet(0.0));
  return vector;
}

double length_of(const hc::Grid& grid, int axis) { return grid.upper()[axis] - grid.lower()[axis]; }

double viscosity_in(const app::Table& config) {
  const auto viscosity = config.get<double>("viscosity");
  if (viscosity < 0) config.refuse("viscosity", "must be 0 or more");
  return viscosity;
}

struct WallMotion {
  hc::Point fastest{};  ///< the largest speed of a wall along each axis
  std::array<bool, 6> lets_out{};
};

WallMotion set_walls(const Vector& velocity, const app::Table& boundary, double viscosity) {
  const hc::Grid& grid = velocity[0].grid();
  WallMotion motion;
  double outflow = 0;  // over the domain's volume
  double traffic = 0;
  std::optional<app::Table> crossed;
  std::optional<app::Table> too_fast;
  for (const auto& [wall, table] : app::wall_tables(
           boundary, grid, {"velocity", "slip"}, "{ velocity = [u, v, w] } or { slip = true }")) {
    const int normal = static_cast<int>(wall) / 2;
    const bool slip = table.get("slip", false);
    const auto given = table.get("velocity", hc::Point{});
    for (int axis = 0; axis < 3; ++axis) {
      if (slip && axis != normal) {
        velocity[axis].set_boundary(hc::neumann(0.0), wall);
      } else {
        velocity[axis].set_boundary(hc::dirichlet(given[axis]), wall);
      }
      motion.fastest[axis] = std::max(motion.fastest[axis], std::abs(given[axis]));
    }
    if (given[normal] == 0) continue;
    const bool lower = static_cast<int>(wall) % 2 == 0;
    const double outward = lower ? -given[normal] : given[normal];
    motion.lets_out[static_cast<int>(wall)] = outward > 0;
    const std::vector<double>& at = grid.faces(normal);
    // Beyond this, central differences make energy at the wall.
    if (outward * (lower ? at[1] - at[0] : at.back() - at[at.size() - 2]) > 2 * viscosity)
      too_fast = table;
    outflow += outward / length_of(grid, normal);
    traffic += std::abs(outward) / length_of(grid, normal);
    crossed = table;
  }
  if (crossed && std::abs(outflow) > 1e-12 * traffic)
    crossed->refuse("velocity", "crosses its wall, but what enters the domain must also leave it");
  if (too_fast) {
    too_fast->refuse(
        "velocity",
        "lets fluid out, which needs speed * cell width / viscosity of 2 or less there");
  }
  return motion;
}

class Flow : public app::Simulation {
 public:
  explicit Flow(const app::Setup& setup)
      : viscosity_(viscosity_in(setup.config)),
        cfl_(setup.config.positive("cfl", 1)),
        tolerance_(setup.config.positive("tolerance", 1e-10)),
        force_(setup.config.get("force", hc::Point{})),
        initial_{app::FieldSource(setup.config.table("initial"), "u", 0),
                 app::FieldSource(setup.config.table("initial"), "v", 0),
                 app::FieldSource(setup.config.table("initial"), "w", 0)},
        velocity_(make_vector(setup.grid, "", setup.probe_halo)),
        rate_(make_vector(setup.grid, "rate of ", 1)),
        walls_(set_walls(velocity_, setup.boundary, viscosity_)),
        pressure_(setup.grid, "p", {.halo = setup.probe_halo}),
        potential_(setup.grid, "potential"),
        divergence_(setup.grid, "divergence", {.halo = 0}),
        solver_(setup.grid) {
    if (tolerance_ < 1e-14 || tolerance_ > 1e-3)
      setup.config.refuse("tolerance", "must be 1e-14 to 1e-3");
    if (cfl_ > convective_limit) setup.config.refuse("cfl", "is unstable above 1.73");
    if (setup.config.has("tracers")) tracers_.emplace(setup, walls_.lets_out);
  }

  [[nodiscard]] std::vector<hc::AnyField> fields() const override {
    return {velocity_[0], velocity_[1], velocity_[2], pressure_};
  }

  [[nodiscard]] std::vector<hc::AnyParticles> particles() const override {
    if (!tracers_) return {};
    return {tracers_->set()};
  }

  [[nodiscard]] app::TimeStep time_step() const override {
    const double diffusion = viscosity_ * rates_.diffusion / diffusive_limit;
    return {
        .preferred = 1 / ((rates_.convection + std::sqrt(rates_.forcing)) / cfl_ + diffusion / 0.9),
        .limit = 1 / std::max(rates_.convection / convective_limit, diffusion),
        .adaptive = true};
  }

  void initialise() override {
    for (int axis = 0; axis < 3; ++axis) initial_[axis].fill(velocity_[axis]);
    settle();
    if (tracers_) tracers_->release(velocity_);
  }

  void restore(const hc::Metadata& /*saved*/) override {
    begin_step();
    if (!tracers_) return;
    // The walls may have changed, and the tracers may be new.
    tracers_->set().next_id() > 0 ? tracers_->follow(velocity_) : tracers_->release(velocity_);
  }
  void regridded() override {
    settle();
    if (tracers_) tracers_->follow(velocity_);
  }

  void advance(const app::Steps& steps) override {
    for (std::int64_t n = 0; n < steps.count; ++n) {
      for (const hc::runge_kutta::Stage& stage : stages) {
        if (stage.time > 0) add_rates(stage.kept);
        if (tracers_) tracers_->move(stage, steps.dt);
        accelerate<0>(velocity_, rate_, pressure_, stage.length * steps.dt);
        accelerate<1>(velocity_, rate_, pressure_, stage.length * steps.dt);
        accelerate<2>(velocity_, rate_, pressure_, stage.length * steps.dt);
        // The pressure is that of the first stage's velocity, so it leaves nothing to project
        // there.
        if (stage.time > 0) project();
        if (tracers_) tracers_->follow(velocity_);
      }
      begin_step();
      find_pressure();
    }
  }

  [[nodiscard]] std::vector<app::Quantity> report() const override {
    Squares total;
    double volume = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const Squares squares = squares_of(velocity_[axis], axis);
      total = {total.values + squares.values, total.gradients + squares.gradients};
      volume *= length_of(pressure_.grid(), axis);
    }
    take_divergence(divergence_, velocity_);
    return {{"kinetic_energy", 0.5 * total.values / volume},
            {"dissipation", viscosity_ * total.gradients / volume},
            {"max_divergence", std::max(hc::max(divergence_), -hc::min(divergence_))}};
  }

 private:
  void measure() { rates_ = fastest_rates(pressure_, velocity_, walls_.fastest, force_); }

  /// Makes a state of any velocity: takes its divergence away, and finds its pressure.
  void settle() {
    measure();
    project();
    begin_step();
    find_pressure();
  }

  void add_rates(double old_part) const {
    add_rate<0>(rate_, old_part, velocity_, viscosity_, force_[0]);
    add_rate<1>(rate_, old_part, velocity_, viscosity_, force_[1]);
    add_rate<2>(rate_, old_part, velocity_, viscosity_, force_[2]);
  }

  /// What the next step starts from, beside the saved fields.
  void begin_step() {
    measure();
    add_rates(0);
  }

  /// The divergence that may remain.
  [[nodiscard]] double allowance() const {
    const hc::Grid& grid = pressure_.grid();
    return tolerance_ * rates_.speed /
           std::max({length_of(grid, 0), length_of(grid, 1), length_of(grid, 2)});
  }

  /// `set_walls` has seen to it that only rounding is out of balance.
  void solve(const Field& unknown, double absolute_tolerance) const {
    solver_.solve(unknown, divergence_,
                  {.tolerance = tolerance_,
                   .absolute_tolerance = absolute_tolerance,
                   .remove_imbalance = true});
  }

  void project() const {
    take_divergence(divergence_, velocity_);
    potential_.fill(0.0);
    solve(potential_, allowance());
    subtract_gradient<0>(velocity_, potential_);
    subtract_gradient<1>(velocity_, potential_);
    subtract_gradient<2>(velocity_, potential_);
  }

  /// The one that keeps the present velocity free of divergence. The last is the first guess.
  void find_pressure() const {
    take_divergence(divergence_, rate_);
    solve(pressure_, allowance() * (rates_.convection + viscosity_ * rates_.diffusion));
  }

  double viscosity_;
  double cfl_;
  double tolerance_;
  hc::Point force_;
  std::array<app::FieldSource, 3> initial_;
  Vector velocity_;
  Vector rate_;
  WallMotion walls_;
  Field pressure_;
  Field potential_;
  Field divergence_;
  hc::PoissonSolver solver_;
  Rates rates_;
  std::optional<Tracers> tracers_;
};

}  // namespace
}  // namespace flow

int main(int argc, char** argv) {
  return halocart::app::run(
      argc, argv,
      {.name = "flow",
       .description = "Simulates incompressible flow on a grid that is split over MPI ranks.",
       .make = [](const halocart::app::Setup& setup) {
         return std::make_unique<flow::Flow>(setup);
       }});
}
