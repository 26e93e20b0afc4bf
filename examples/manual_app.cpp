// The app of docs/writing-an-app.md: a plate with point heaters, and walls that lose heat to the
// air. It solves dT/dt = diffusivity * laplacian(T) + sum of power(t) * delta(x - position).

#include <halocart/app/app.hpp>

namespace hc = halocart;
namespace app = halocart::app;

namespace {

using Field = hc::Field<double>;

/// One forward Euler step. `x`, `y` and `z` are diffusivity * dt / spacing^2.
void diffuse(const Field& temperature, const Field& next, double x, double y, double z) {
  hc::apply(
      "diffuse", hc::read(temperature, hc::star(1)), hc::write(next),
      KOKKOS_LAMBDA(hc::In<double> t, hc::Out<double> out) {
        out() = t() + x * (t(-1, 0, 0) + t(1, 0, 0) - 2 * t()) +
                y * (t(0, -1, 0) + t(0, 1, 0) - 2 * t()) + z * (t(0, 0, -1) + t(0, 0, 1) - 2 * t());
      });
  hc::swap_values(temperature, next);
}

/// Newton's law of cooling: the outward flux is transfer * (T - air).
void set_cooled_walls(const Field& temperature, const app::Table& cooling, double diffusivity) {
  for (const auto& [wall, table] :
       app::wall_tables(cooling, temperature.grid(), {"transfer"},
                        "{ transfer = h } or { transfer = h, air = T }")) {
    const auto transfer = table.get<double>("transfer");
    if (transfer < 0) table.refuse("transfer", "must be 0 or more");
    temperature.set_boundary(hc::robin(transfer, diffusivity, transfer * table.get("air", 0.0)),
                             wall);
  }
}

void find_flux(const Field& flux, const Field& temperature, hc::Point spacing, double diffusivity) {
  const Kokkos::Array<hc::Difference<-1, 1>, 3> slope{
      {{1, spacing[0]}, {1, spacing[1]}, {1, spacing[2]}}};
  hc::apply(
      "flux", hc::read(temperature, hc::star(1)), hc::write(flux),
      KOKKOS_LAMBDA(hc::In<double> t, hc::Out<double> out) {
        for (int axis = 0; axis < 3; ++axis) out[axis]() = -diffusivity * slope[axis](t, axis);
      });
}

hc::Point even_spacing(const app::Setup& setup) {
  if (!setup.spacing) throw hc::Error("this app needs evenly spaced cells");
  return *setup.spacing;
}

class Plate : public app::Simulation {
 public:
  explicit Plate(const app::Setup& setup)
      : spacing_(even_spacing(setup)),
        diffusivity_(setup.config.positive("diffusivity")),
        initial_(setup.config, "initial", 0.0),
        walls_(setup.boundary, setup.grid),
        heaters_(setup.grid, {}),
        temperature_(setup.grid, "temperature", {.halo = setup.probe_halo}),
        next_(temperature_.like("next")),
        flux_(setup.grid, "flux", {.halo = setup.probe_halo, .component_names = {"x", "y", "z"}}) {
    std::vector<hc::Point> positions;
    for (const app::Table& heater : setup.config.tables("heaters")) {
      positions.push_back(heater.point("position", setup.grid));
      powers_.push_back(heater.formula("power", {"t"}));
    }
    heaters_.move_to(positions);
    walls_.set(temperature_, 0);
    set_cooled_walls(temperature_, setup.config.table("cooling"), diffusivity_);
  }

  [[nodiscard]] std::vector<hc::AnyField> fields() const override { return {temperature_}; }

  [[nodiscard]] std::vector<hc::AnyField> derived_fields() const override { return {flux_}; }
  void derive() const override { find_flux(flux_, temperature_, spacing_, diffusivity_); }

  [[nodiscard]] app::TimeStep time_step() const override {
    const auto [dx, dy, dz] = spacing_;
    const double limit = 0.5 / (diffusivity_ * (1 / (dx * dx) + 1 / (dy * dy) + 1 / (dz * dz)));
    return {.preferred = 0.5 * limit, .limit = limit};
  }

  void initialise() override { initial_.fill(temperature_); }

  void advance(const app::Steps& steps) override {
    const auto [dx, dy, dz] = spacing_;
    const double rate = diffusivity_ * steps.dt;
    for (std::int64_t n = 0; n < steps.count; ++n) {
      diffuse(temperature_, next_, rate / (dx * dx), rate / (dy * dy), rate / (dz * dz));
      add_heat(steps.time(n), steps.dt);
      walls_.update(temperature_, steps.time(n + 1));
    }
  }

  [[nodiscard]] std::vector<app::Quantity> report() const override {
    return {{"heat", hc::sum(temperature_) * cell_volume()}, {"supplied", supplied_}};
  }

  void save(hc::UserData& data) const override { data["supplied"] = supplied_; }

  void restore(const hc::Metadata& saved) override {
    supplied_ = std::get<double>(saved.user.at("supplied"));
    walls_.update(temperature_, saved.time);
  }

 private:
  [[nodiscard]] double cell_volume() const { return spacing_[0] * spacing_[1] * spacing_[2]; }

  void add_heat(double time, double dt) {
    std::vector<double> rises;
    for (const app::Formula& power : powers_) {
      const double heat = power({time}) * dt;
      supplied_ += heat;
      rises.push_back(heat / cell_volume());
    }
    heaters_.inject(temperature_, rises);
  }

  hc::Point spacing_;
  double diffusivity_;
  app::FieldSource initial_;
  app::Walls walls_;
  hc::Probes heaters_;
  std::vector<app::Formula> powers_;
  Field temperature_, next_, flux_;
  double supplied_ = 0;  ///< the heat that the heaters have given since step 0
};

}  // namespace

int main(int argc, char** argv) {
  return app::run(argc, argv,
                  {.name = "plate",
                   .description = "Heats a plate at points, and cools it at its walls.",
                   .make = [](const app::Setup& setup) { return std::make_unique<Plate>(setup); }});
}
