// The heat equation dT/dt = diffusivity * laplacian(T), by forward Euler with 7 points.

#include <halocart/app/app.hpp>

namespace hc = halocart;
namespace app = halocart::app;

namespace {

/// `x`, `y` and `z` are diffusivity * dt / spacing^2.
void diffuse_uniform(hc::Program& step, const hc::Field<double>& field,
                     const hc::Field<double>& spare, double x, double y, double z) {
  step.apply(
      "diffuse", hc::read(field, hc::star(1)), hc::write(spare),
      KOKKOS_LAMBDA(hc::In<double> t, hc::Out<double> next) {
        const double twice = 2 * t();
        next() =
            t() + (x * (t(-1, 0, 0) + t(1, 0, 0) - twice) + y * (t(0, -1, 0) + t(0, 1, 0) - twice) +
                   z * (t(0, 0, -1) + t(0, 0, 1) - twice));
      });
}

/// The fluxes through a cell's faces over its volume, so heat is conserved.
void diffuse_stretched(hc::Program& step, const hc::Field<double>& field,
                       const hc::Field<double>& spare, double diffusivity_dt) {
  step.apply(
      "diffuse", hc::read(field, hc::star(1)), hc::write(spare), hc::position(),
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

/// What the Laplacian takes from a cell's own value, along one axis. A Dirichlet wall lies half as
/// far away as a neighbour, a Neumann wall takes nothing, and a Robin wall is between the two.
struct OwnPart {
  OwnPart(const hc::Grid& grid, const app::Walls& walls, int axis) : last(grid.cells()[axis] - 1) {
    const auto at_end = [&](int side) {
      if (grid.periodic()[axis]) return last == 0 ? 0.0 : 1.0;
      const auto wall = static_cast<hc::Wall>(2 * axis + side);
      return walls.is_dirichlet(wall) || walls.is_robin(wall) ? 2.0 : 0.0;
    };
    lower = at_end(0);
    upper = at_end(1);
  }
  KOKKOS_INLINE_FUNCTION double operator()(hc::Index i, double width, double below,
                                           double above) const {
    return ((i == 0 ? lower : 1) / below + (i == last ? upper : 1) / above) / width;
  }
  hc::Index last;
  double lower = 0, upper = 0;
};

/// A step of at most 1 / (diffusivity * this) mixes values with weights of 0 or more, and so makes
/// no new extremum.
double largest_own_part(const hc::Field<double>& field, const app::Walls& walls) {
  const OwnPart x(field.grid(), walls, 0);
  const OwnPart y(field.grid(), walls, 1);
  const OwnPart z(field.grid(), walls, 2);
  double largest = 0;
  hc::reduce(
      "monotony", hc::read(field), hc::position(), hc::max_into(largest),
      KOKKOS_LAMBDA(hc::In<double>, hc::Position p, hc::Out<double> part) {
        part() = x(p.i, p.dx, p.dx_lower, p.dx_upper) + y(p.j, p.dy, p.dy_lower, p.dy_upper) +
                 z(p.k, p.dz, p.dz_lower, p.dz_upper);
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
        resolves_walls_(!setup.has_dt),
        temperature_(setup.grid, "temperature", {.halo = setup.probe_halo}),
        next_(temperature_.like("next")) {
    temperature_.set_boundary(hc::neumann(0.0));  // where the config names no condition
    walls_.set(temperature_, 0);
  }

  [[nodiscard]] std::vector<hc::AnyField> fields() const override { return {temperature_}; }

  [[nodiscard]] app::TimeStep time_step() const override {
    const double limit = 2 / (diffusivity_ * largest_eigenvalue(temperature_));
    return {.preferred = std::min(
                0.9 * limit, (1 - 1e-12) / (diffusivity_ * largest_own_part(temperature_, walls_))),
            .limit = limit};
  }

  void initialise() override { initial_.fill(temperature_); }

  void restore(const hc::Metadata& saved) override { walls_.update(temperature_, saved.time); }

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

  [[nodiscard]] std::vector<app::Quantity> report() const override {
    return statistics(temperature_);
  }

 private:
  [[nodiscard]] hc::Program diffusion(double dt) const {
    hc::Program step(temperature_.grid());
    const double rate = diffusivity_ * dt;
    if (spacing_) {
      const auto [dx, dy, dz] = *spacing_;
      diffuse_uniform(step, temperature_, next_, rate / (dx * dx), rate / (dy * dy),
                      rate / (dz * dz));
    } else {
      diffuse_stretched(step, temperature_, next_, rate);
    }
    step.swap_values(temperature_, next_);
    return step;
  }

  double diffusivity_;
  app::FieldSource initial_;
  app::Walls walls_;
  std::optional<hc::Point> spacing_;
  bool resolves_walls_;  ///< by cutting steps, unless the user has chosen their length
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
