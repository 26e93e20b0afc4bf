// The acoustic wave equation p_tt = c^2 (laplacian(p) + sum of s(t) delta(x - position)).

#include <cmath>

#include <halocart/app/app.hpp>

#include "accuracy.hpp"
#include "scheme.hpp"

namespace hc = halocart;
namespace app = halocart::app;

namespace {

/// Absent from a run that version 1.0.0 began, which goes on however accurate it is.
constexpr const char* checked_key = "halocart.accuracy_checked";

template <class T>
void multiply(const hc::Field<T>& field, const hc::Field<T>& factor) {
  hc::apply(
      "multiply", hc::update(field), hc::read(factor),
      KOKKOS_LAMBDA(hc::Out<T> value, hc::In<T> by) { value() *= by(); });
}

template <class T>
void square(const hc::Field<T>& field) {
  hc::apply("square", hc::update(field), KOKKOS_LAMBDA(hc::Out<T> value) { value() *= value(); });
}

hc::Point uniform_spacing(const app::Setup& setup) {
  if (setup.spacing) return *setup.spacing;
  throw hc::Error("the wave scheme needs an even spacing; leave out grid.x, grid.y and grid.z");
}

template <class T>
class Wave : public app::Simulation {
 public:
  explicit Wave(const app::Setup& setup)
      : spacing_(uniform_spacing(setup)),
        walls_(setup.boundary, setup.grid),
        sources_(setup.config, setup.grid),
        pressure_(setup.grid, "pressure", {.halo = wave::radius}),
        previous_(pressure_.like("previous_pressure")),
        squared_speed_(setup.grid, "speed") {
    const hc::Grid& grid = setup.grid;
    for (int wall = 0; wall < 6; ++wall) {
      if (!walls_.is_robin(static_cast<hc::Wall>(wall))) continue;
      const char* name = app::wall_names[wall];
      setup.boundary.refuse(setup.boundary.has(name) ? name : "all",
                            "is a robin wall, but the wave scheme takes dirichlet or neumann");
    }
    const wave::AbsorbingLayers layers(setup.config, grid);
    const hc::Field<T>& speed = squared_speed_;  // until it is squared below
    app::FieldSource(setup.config, "speed").fill(speed);
    const double lowest_speed = hc::min(speed);
    highest_speed_ = hc::max(speed);
    if (lowest_speed <= 0) setup.config.refuse("speed", "must be above 0 everywhere");
    if (layers.any()) {
      damping_.emplace(grid, "damping", hc::FieldOptions{.halo = 0});
      damping_->fill_from_host([&, cells = grid.cells()](const hc::Position& at) {
        return layers.damping_per_speed(at, cells);
      });
      multiply(*damping_, speed);
    }
    square(speed);
    double squared_diagonal = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_flat = grid.periodic()[axis] && grid.cells()[axis] == 1;
      inverse_squares_[axis] = is_flat ? 0 : 1 / (spacing_[axis] * spacing_[axis]);
      const double length = grid.cells()[axis] > 1 ? grid.upper()[axis] - grid.lower()[axis] : 0;
      squared_diagonal += length * length;
    }
    crossing_time_ = std::sqrt(squared_diagonal) / lowest_speed;
    accuracy_.emplace(setup, layers, sources_, lowest_speed);
    pressure_.set_boundary(hc::neumann(0.0));  // where the config names no condition
    walls_.set(pressure_, 0);
  }

  [[nodiscard]] std::vector<hc::AnyField> fields() const override { return {pressure_}; }
  [[nodiscard]] std::vector<hc::AnyField> hidden_fields() const override { return {previous_}; }

  [[nodiscard]] app::TimeStep time_step() const override {
    const auto [x, y, z] = inverse_squares_;
    const double limit = 2 / (highest_speed_ * std::sqrt(wave::largest_eigenvalue * (x + y + z)));
    return {.preferred = std::min(0.5 * limit, sources_.accurate_step(crossing_time_)),
            .limit = limit,
            .uniform = true};
  }

  /// The medium starts at rest, as new fields do.
  void initialise() override { accuracy_.value().enforce(); }

  void save(hc::UserData& user) const override {
    if (is_checked_) user[checked_key] = 1;
  }

  void restore(const hc::Metadata& saved) override {
    is_checked_ = saved.user.contains(checked_key);
    if (is_checked_) accuracy_.value().enforce();
    walls_.update(pressure_, saved.time);
  }

  [[nodiscard]] std::optional<hc::Program> program(const app::Steps& steps) override {
    hc::Program step(pressure_.grid());
    const auto [x, y, z] = inverse_squares_;
    const bool is_cubic = x == y && y == z;
    is_cubic ? add_leapfrog<true>(step, steps.dt) : add_leapfrog<false>(step, steps.dt);
    step.swap_values(pressure_, previous_);
    sources_.emit(step, pressure_, squared_speed_, steps, steps.dt * steps.dt / cell_volume());
    if (walls_.depend_on_time())
      step.call([this, steps](std::int64_t n) { walls_.update(pressure_, steps.time_of(n + 1)); });
    return step;
  }

  [[nodiscard]] std::vector<app::Quantity> report() const override {
    const auto cells = static_cast<double>(pressure_.domain().count());
    return {{"minimum", hc::min(pressure_)},
            {"maximum", hc::max(pressure_)},
            {"rms", hc::norm(pressure_) / std::sqrt(cells)}};
  }

 private:
  [[nodiscard]] double cell_volume() const { return spacing_[0] * spacing_[1] * spacing_[2]; }

  /// Ahead of a front the field falls toward 0, through numbers that are subnormal or have
  /// subnormal products, and slow some CPUs. They are cut off far below a source's rounding errors.
  [[nodiscard]] T faintest(double dt) const {
    const std::optional<double> amplitude = sources_.weakest();
    if (!amplitude) return hc::math::tiny<T>;
    const double added = *amplitude * std::pow(highest_speed_ * dt, 2) / cell_volume();
    return static_cast<T>(added * std::sqrt(std::numeric_limits<T>::min()));
  }

  template <bool Cubic>
  void add_leapfrog(hc::Program& step, double dt) const {
    const wave::Laplacian<T, Cubic> laplacian(inverse_squares_, dt);
    if (!damping_)
      return wave::leapfrog(step, pressure_, previous_, squared_speed_, laplacian, faintest(dt));
    wave::leapfrog(step, pressure_, previous_, squared_speed_, laplacian, faintest(dt), *damping_,
                   static_cast<T>(dt));
  }

  hc::Point spacing_;
  hc::Point inverse_squares_{};
  app::Walls walls_;
  wave::Sources sources_;
  hc::Field<T> pressure_;
  hc::Field<T> previous_;
  hc::Field<T> squared_speed_;
  std::optional<hc::Field<T>> damping_;
  std::optional<wave::AccuracyCheck> accuracy_;
  bool is_checked_ = true;
  double highest_speed_ = 0;
  double crossing_time_ = 0;  ///< along the diagonal, at the lowest speed
};

std::unique_ptr<app::Simulation> make_wave(const app::Setup& setup) {
  if (setup.config.choice("precision", {"double", "single"}) == "single") {
    return std::make_unique<Wave<float>>(setup);
  }
  return std::make_unique<Wave<double>>(setup);
}

}  // namespace

int main(int argc, char** argv) {
  return app::run(
      argc, argv,
      {.name = "wave",
       .description = "Solves the acoustic wave equation, with point sources and receivers.",
       .make = make_wave,
       .interpolation = hc::Interpolation::cubic});
}
