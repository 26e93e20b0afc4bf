// The heat equation dT/dt = diffusivity * laplacian(T), by forward Euler with 7 points.

#include <halocart/app/app.hpp>

namespace hc = halocart;
namespace app = halocart::app;

namespace {

/// `x`, `y` and `z` are diffusivity * dt / spacing^2.
void diffuse_uniform(std::int64_t steps, const hc::Field<double>& field,
                     const hc::Field<double>& spare, double x, double y, double z) {
  hc::advance(
      "diffuse", steps, field, spare, hc::star(1),
      KOKKOS_LAMBDA(hc::In<double> t, hc::Out<double> next) {
        const double twice = 2 * t();
        next() =
            t() + (x * (t(-1, 0, 0) + t(1, 0, 0) - twice) + y * (t(0, -1, 0) + t(0, 1, 0) - twice) +
                   z * (t(0, 0, -1) + t(0, 0, 1) - twice));
      });
}

/// The fluxes through a cell's faces over its volume, so heat is conserved.
void diffuse_stretched(std::int64_t steps, const hc::Field<double>& field,
                       const hc::Field<double>& spare, double diffusivity_dt) {
  hc::advance(
      "diffuse", steps, field, spare, hc::star(1), hc::position(),
      KOKKOS_LAMBDA(hc::In<double> t, hc::Out<double> next, hc::Position p) {
        const double x = (t(1, 0, 0) - t()) / p.dx_upper - (t() - t(-1, 0, 0)) / p.dx_lower;
        const double y = (t(0, 1, 0) - t()) / p.dy_upper - (t() - t(0, -1, 0)) / p.dy_lower;
        const double z = (t(0, 0, 1) - t()) / p.dz_upper - (t() - t(0, 0, -1)) / p.dz_lower;
        next() = t() + diffusivity_dt * (x / p.dx + y / p.dy + z / p.dz);
      });
}

/// Gershgorin's bound on the Laplacian's eigenvalues. On a uniform grid it is the usual 4 / h^2 for
/// each axis that can vary.
double largest_eigenvalue(const hc::Field<double>& field) {
  const auto weight = [grid = field.grid()](int axis) {
    return grid.periodic()[axis] && grid.cells()[axis] == 1 ? 0.0 : 2.0;
  };
  const double x = weight(0);
  const double y = weight(1);
  const double z = weight(2);
  double largest = 0;
  hc::reduce(
      "stability", hc::read(field), hc::position(), hc::max_into(largest),
      KOKKOS_LAMBDA(hc::In<double>, hc::Position p, hc::Out<double> bound) {
        bound() = x * (1 / p.dx_lower + 1 / p.dx_upper) / p.dx +
                  y * (1 / p.dy_lower + 1 / p.dy_upper) / p.dy +
                  z * (1 / p.dz_lower + 1 / p.dz_upper) / p.dz;
      });
  return largest;
}

std::vector<app::Quantity> statistics(const hc::Field<double>& temperature) {
  double lowest = 0;
  double highest = 0;
  double heat = 0;
  hc::reduce(
      "statistics", hc::read(temperature), hc::position(), hc::min_into(lowest),
      hc::max_into(highest), hc::sum_into(heat),
      KOKKOS_LAMBDA(hc::In<double> t, hc::Position p, hc::Out<double> low, hc::Out<double> high,
                    hc::Out<double> part) {
        low() = t();
        high() = t();
        part() = t() * (p.dx * p.dy * p.dz);
      });
  double volume = 1;
  for (int axis = 0; axis < 3; ++axis)
    volume *= temperature.grid().upper()[axis] - temperature.grid().lower()[axis];
  return {{"minimum", lowest}, {"maximum", highest}, {"mean", heat / volume}};
}

class Heat : public app::Simulation {
 public:
  explicit Heat(const app::Setup& setup)
      : diffusivity_(setup.config.positive("diffusivity")),
        initial_(setup.config, "initial"),
        walls_(setup.boundary, setup.grid),
        spacing_(setup.spacing),
        temperature_(setup.grid, "temperature", {.halo = setup.probe_halo}),
        next_(temperature_.like("next")) {
    temperature_.set_boundary(hc::neumann(0.0));  // where the config names no condition
    walls_.set(temperature_, 0);
  }

  [[nodiscard]] std::vector<hc::AnyField> fields() const override { return {temperature_}; }

  [[nodiscard]] app::TimeStep time_step() const override {
    const double limit = 2 / (diffusivity_ * largest_eigenvalue(temperature_));
    return {.preferred = 0.9 * limit, .limit = limit};
  }

  void initialise() override { initial_.fill(temperature_); }

  void restore(const hc::Metadata& saved) override { walls_.update(temperature_, saved.time); }

  void advance(const app::Steps& steps) override {
    const double rate = diffusivity_ * steps.dt;
    const std::int64_t at_once = walls_.depend_on_time() ? 1 : steps.count;
    for (std::int64_t n = 0; n < steps.count; n += at_once) {
      walls_.update(temperature_, steps.time(n));
      if (spacing_) {
        const auto [dx, dy, dz] = *spacing_;
        diffuse_uniform(at_once, temperature_, next_, rate / (dx * dx), rate / (dy * dy),
                        rate / (dz * dz));
      } else {
        diffuse_stretched(at_once, temperature_, next_, rate);
      }
    }
    walls_.update(temperature_, steps.time(steps.count));  // for probes and files
  }

  [[nodiscard]] std::vector<app::Quantity> report() const override {
    return statistics(temperature_);
  }

 private:
  double diffusivity_;
  app::FieldSource initial_;
  app::Walls walls_;
  std::optional<hc::Point> spacing_;
  hc::Field<double> temperature_;
  hc::Field<double> next_;
};

}  // namespace

int main(int argc, char** argv) {
  return app::run(
      argc, argv,
      {.name = "heat",
       .description = "Solves the heat equation on a grid that is split over MPI ranks.",
       .make = [](const app::Setup& setup) { return std::make_unique<Heat>(setup); }});
}
