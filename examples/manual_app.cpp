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

/// A wall through which the outward flux is transfer * (T - air): Newton's law of cooling.
struct CooledWall {
  hc::Wall wall;
  double air;
  double ratio;  ///< of a ghost's excess over `air` to the excess of the value inside
};

std::vector<CooledWall> read_cooled_walls(const app::Setup& setup, double diffusivity) {
  std::vector<CooledWall> cooled;
  for (const auto& [wall, table] :
       app::wall_tables(setup.config.table("cooling"), setup.grid, {"transfer"},
                        "{ transfer = h } or { transfer = h, air = T }")) {
    const auto transfer = table.get<double>("transfer");
    if (transfer < 0) table.refuse("transfer", "must be 0 or more");
    const std::size_t axis = static_cast<std::size_t>(wall) / 2;
    const double biot = transfer * setup.spacing.value()[axis] / diffusivity;
    cooled.push_back({wall, table.get("air", 0.0), (2 - biot) / (2 + biot)});
  }
  return cooled;
}

void cool(const Field& temperature, CooledWall cooled) {
  const auto ghost = KOKKOS_LAMBDA(hc::Inner<double> inner, int, hc::Position) {
    return cooled.air + cooled.ratio * (inner(0) - cooled.air);
  };
  temperature.set_boundary(hc::custom(ghost), cooled.wall);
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
        cooled_(read_cooled_walls(setup, diffusivity_)),
        heaters_(setup.grid, {}),
        temperature_(setup.grid, "temperature", {.halo = setup.probe_halo}),
        next_(temperature_.like("next")) {
    std::vector<hc::Point> positions;
    for (const app::Table& heater : setup.config.tables("heaters")) {
      positions.push_back(heater.get<hc::Point>("position"));
      powers_.push_back(heater.formula("power", {"t"}));
    }
    heaters_.move_to(positions);
    walls_.set(temperature_, 0);
    set_walls(0);
  }

  [[nodiscard]] std::vector<hc::AnyField> fields() const override { return {temperature_}; }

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
      set_walls(steps.time(n + 1));
    }
  }

  [[nodiscard]] std::vector<app::Quantity> report() const override {
    return {{"heat", hc::sum(temperature_) * cell_volume()}, {"supplied", supplied_}};
  }

  void save(hc::UserData& data) const override { data["supplied"] = supplied_; }

  void restore(const hc::Metadata& saved) override {
    supplied_ = std::get<double>(saved.user.at("supplied"));
    set_walls(saved.time);
  }

 private:
  [[nodiscard]] double cell_volume() const { return spacing_[0] * spacing_[1] * spacing_[2]; }

  void set_walls(double time) const {
    walls_.update(temperature_, time);
    // These come second, so that they replace what [boundary] says of the same walls.
    for (const CooledWall& cooled : cooled_) cool(temperature_, cooled);
  }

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
  std::vector<CooledWall> cooled_;
  hc::Probes heaters_;
  std::vector<app::Formula> powers_;
  Field temperature_, next_;
  double supplied_ = 0;  ///< the heat that the heaters have given since step 0
};

}  // namespace

int main(int argc, char** argv) {
  return app::run(argc, argv,
                  {.name = "plate",
                   .description = "Heats a plate at points, and cools it at its walls.",
                   .make = [](const app::Setup& setup) { return std::make_unique<Plate>(setup); }});
}
