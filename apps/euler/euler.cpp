// Compressible flow of an ideal gas without viscosity, with shocks.

#include <halocart/app/app.hpp>

#include "scheme.hpp"

namespace euler {
namespace {

namespace app = halocart::app;

Field faces(const hc::Grid& grid, hc::Location location) {
  return {grid, "flux", {.location = location, .components = count}};
}

class Euler : public app::Simulation {
 public:
  explicit Euler(const app::Setup& setup)
      : config_(setup.config),
        gamma_(config_.get("gamma", 1.4)),
        cfl_(config_.positive("cfl", 0.5)),
        conserved_(
            setup.grid, "q",
            {.halo = setup.probe_halo,
             .component_names = {"density", "momentum_x", "momentum_y", "momentum_z", "energy"}}),
        primitive_(setup.grid, "primitive", {.halo = 2, .components = count}),
        memory_(setup.grid, "memory", {.halo = 0, .components = count}),
        flux_{faces(setup.grid, hc::Location::x_face), faces(setup.grid, hc::Location::y_face),
              faces(setup.grid, hc::Location::z_face)},
        pressure_(setup.grid, "pressure", {.halo = setup.probe_halo}),
        velocity_(setup.grid, "velocity",
                  {.halo = setup.probe_halo, .component_names = {"x", "y", "z"}}) {
    if (gamma_ <= 1) config_.refuse("gamma", "must be above 1");
    if (cfl_ > 1) config_.refuse("cfl", "is unstable above 1");
    const app::Table initial = config_.table("initial");
    initial_ = {{initial, "density"}, {initial, "u", 0}, {initial, "v", 0}, {initial, "w", 0}};
    initial_.emplace_back(initial, "pressure");
    for (const app::Table& blast : config_.tables("blasts")) {
      blast_points_.push_back(blast.point("position", setup.grid));
      blast_amounts_.insert(blast_amounts_.end(), {0, 0, 0, 0, blast.positive("energy")});
    }
    for (int axis = 0; axis < 3; ++axis)
      varies_[axis] = setup.grid.cells()[axis] > 1 || !setup.grid.periodic()[axis] ? 1 : 0;
    set_walls(setup);
  }

  [[nodiscard]] std::vector<hc::AnyField> fields() const override { return {conserved_}; }
  [[nodiscard]] std::vector<hc::AnyField> derived_fields() const override {
    return {pressure_, velocity_};
  }

  void derive() const override {
    hc::apply(
        "derive", hc::read(primitive_), hc::write(pressure_), hc::write(velocity_),
        KOKKOS_LAMBDA(In w, Out p, Out u) {
          p() = w[pressure]();
          for (int axis = 0; axis < 3; ++axis) u[axis]() = w[motion + axis]();
        });
  }

  [[nodiscard]] app::TimeStep time_step() const override {
    const double gamma = gamma_;
    const auto varies = varies_;
    double rate = 0;  // at which signals cross a cell
    hc::reduce(
        "signal speed", hc::read(primitive_), hc::position(), hc::max_into(rate),
        KOKKOS_LAMBDA(In w, hc::Position at, Out out) {
          const double sound = math::sqrt(gamma * w[pressure]() / w[density]());
          out() = 0;
          for (int axis = 0; axis < 3; ++axis)
            out() += varies[axis] * (math::abs(w[motion + axis]()) + sound) / at.along(axis).width;
        });
    return {.preferred = cfl_ / rate, .limit = 1 / rate, .adaptive = true};
  }

  void initialise() override {
    for (int c = 0; c < count; ++c) initial_[c].fill(primitive_, c);
    for (const auto& [key, c] : {std::pair("density", density), std::pair("pressure", pressure)}) {
      if (hc::min(primitive_, c) <= 0)
        config_.table("initial").refuse(key, "must be above 0 everywhere");
    }
    const double gamma = gamma_;
    const Field per_volume(conserved_.grid(), "1 / volume");
    hc::apply(
        "initial state", hc::read(primitive_), hc::write(conserved_), hc::write(per_volume),
        hc::position(), KOKKOS_LAMBDA(In w, Out q, Out scale, hc::Position at) {
          const State state = conserved_of({{w[0](), w[1](), w[2](), w[3](), w[4]()}}, gamma);
          for (int c = 0; c < count; ++c) q[c]() = state[c];
          scale() = 1 / (at.dx * at.dy * at.dz);
        });
    hc::Probes(conserved_.grid(), blast_points_, {.interpolation = hc::Interpolation::nearest})
        .inject(conserved_, blast_amounts_, per_volume);
    find_primitives(primitive_, conserved_, gamma_);
  }

  void restore(const hc::Metadata& /*saved*/) override {
    find_primitives(primitive_, conserved_, gamma_);
  }

  /// A cell may have got more kinetic energy than it has in all, and is then slowed.
  void regridded() override {
    hc::apply(
        "slow", hc::update(conserved_), KOKKOS_LAMBDA(Out q) {
          const double squared = q[1]() * q[1]() + q[2]() * q[2]() + q[3]() * q[3]();
          const double most = 2 * q[density]() * q[energy]();
          for (int c = motion; c < energy; ++c)
            q[c]() *= squared < most ? 1 : math::sqrt(0.99 * most / squared);
        });
    find_primitives(primitive_, conserved_, gamma_);
  }

  void advance(const app::Steps& steps) override {
    for (const hc::runge_kutta::Stage& stage : hc::runge_kutta::ssp2) {
      if (varies_[0] > 0) find_flux<0>(flux_[0], primitive_, gamma_);
      if (varies_[1] > 0) find_flux<1>(flux_[1], primitive_, gamma_);
      if (varies_[2] > 0) find_flux<2>(flux_[2], primitive_, gamma_);
      balance(conserved_, memory_, flux_, stage, steps.dt);
      find_primitives(primitive_, conserved_, gamma_);
    }
    if (!(hc::min(primitive_, density) > 0) || !(hc::min(primitive_, pressure) > 0))
      throw hc::Error("the density or the pressure is no longer above 0, as in a vacuum");
  }

  [[nodiscard]] std::vector<app::Quantity> report() const override {
    double mass = 0;
    double total = 0;
    hc::reduce(
        "totals", hc::read(conserved_), hc::position(), hc::sum_into(mass), hc::sum_into(total),
        KOKKOS_LAMBDA(In q, hc::Position at, Out m, Out e) {
          m() = q[density]() * (at.dx * at.dy * at.dz);
          e() = q[energy]() * (at.dx * at.dy * at.dz);
        });
    return {{"mass", mass}, {"energy", total}, {"max_density", hc::max(conserved_, density)}};
  }

 private:
  /// A wall mirrors the gas. One that reflects also turns round the velocity that would cross it.
  void set_walls(const app::Setup& setup) const {
    for (const Field& field : {conserved_, pressure_, velocity_})
      field.set_boundary(hc::neumann(0.0));
    std::array<bool, 6> is_open{};
    for (const auto& [wall, table] :
         app::wall_tables(setup.boundary, setup.grid, {"kind"},
                          R"({ kind = "reflecting" } or { kind = "outflow" })"))
      is_open[static_cast<int>(wall)] =
          table.choice("kind", {"reflecting", "outflow"}) == "outflow";
    for (int wall = 0; wall < 6; ++wall) {
      if (is_open[wall] || setup.grid.periodic()[wall / 2]) continue;
      for (const auto& [field, first] :
           {std::pair(velocity_, 0), {conserved_, motion}, {primitive_, motion}})
        field.set_boundary(hc::dirichlet(0.0), static_cast<hc::Wall>(wall), first + wall / 2);
    }
  }

  app::Table config_;
  double gamma_, cfl_;
  std::vector<app::FieldSource> initial_;  ///< of the primitive variables
  std::vector<hc::Point> blast_points_;
  std::vector<double> blast_amounts_;
  Kokkos::Array<double, 3> varies_{};  ///< 0 for a periodic axis of one cell, and else 1
  Field conserved_, primitive_, memory_;
  std::array<Field, 3> flux_;
  Field pressure_, velocity_;
};

}  // namespace
}  // namespace euler

int main(int argc, char** argv) {
  const auto make = [](const auto& setup) { return std::make_unique<euler::Euler>(setup); };
  const char* about = "Simulates compressible flow on a grid that is split over MPI ranks.";
  return halocart::app::run(argc, argv, {.name = "euler", .description = about, .make = make});
}
