// The acoustic wave equation p_tt = c^2 (laplacian(p) + sum of s(t) delta(x - position)).

#include <cmath>
#include <numbers>

#include <halocart/app/app.hpp>

#include "absorbing_layers.hpp"
#include "scheme.hpp"

namespace hc = halocart;
namespace app = halocart::app;

namespace {

struct Ricker {
  double frequency;
  double delay;
  double amplitude;

  double operator()(double time) const {
    const double phase = std::numbers::pi * frequency * (time - delay);
    return amplitude * (1 - 2 * phase * phase) * std::exp(-phase * phase);
  }
};

class Sources {
 public:
  Sources(const app::Table& config, const hc::Grid& grid)
      : points_(grid, {},
                {.interpolation =
                     config.interpolation("source_interpolation", hc::Interpolation::cubic),
                 .outside = hc::Outside::nan}) {
    const std::vector<app::Table> sources = config.tables("sources");
    std::vector<hc::Point> positions;
    for (const app::Table& source : sources) {
      positions.push_back(source.get<hc::Point>("position"));
      const double frequency = source.positive("frequency");
      // After this default the wavelet starts from 1e-8 of its peak.
      wavelets_.push_back(
          {frequency, source.get("delay", 1.5 / frequency), source.get("amplitude", 1.0)});
    }
    points_.move_to(positions);
    for (hc::Index n = 0; n < std::ssize(sources); ++n) {
      if (points_.owner_count(n) == 0) sources[n].refuse("position", "is outside the domain");
    }
    amounts_.resize(sources.size());
  }

  /// The speed is that of the cell at each source: interpolating across a layer's edge could
  /// overshoot.
  template <class T>
  void set_medium(const hc::Field<T>& speed, double cell_volume) {
    strengths_ =
        hc::Probes(speed.grid(), points_.points(), {.interpolation = hc::Interpolation::nearest})
            .sample(speed);
    for (double& strength : strengths_) strength *= strength / cell_volume;
  }

  template <class T>
  void emit(const hc::Field<T>& pressure, double time, double dt) {
    for (std::size_t n = 0; n < amounts_.size(); ++n)
      amounts_[n] = dt * dt * strengths_[n] * wavelets_[n](time);
    points_.inject(pressure, amounts_);
  }

 private:
  hc::Probes points_;
  std::vector<Ricker> wavelets_;
  std::vector<double> strengths_;  ///< c^2 over the cell's volume
  std::vector<double> amounts_;
};

template <class T>
void multiply(const hc::Field<T>& field, const hc::Field<T>& factor) {
  hc::apply(
      "multiply", hc::update(field), hc::read(factor),
      KOKKOS_LAMBDA(hc::Out<T> value, hc::In<T> by) { value() *= by(); });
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
        speed_(setup.grid, "speed") {
    const hc::Grid& grid = setup.grid;
    const wave::AbsorbingLayers layers(setup.config, grid);
    app::FieldSource(setup.config, "speed").fill(speed_);
    if (hc::min(speed_) <= 0) setup.config.refuse("speed", "must be above 0 everywhere");
    if (layers.any()) {
      damping_.emplace(grid, "damping", hc::FieldOptions{.halo = 0});
      damping_->fill_from_host([&, cells = grid.cells()](const hc::Position& at) {
        return layers.damping_per_speed(at, cells);
      });
      multiply(*damping_, speed_);
    }
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_flat = grid.periodic()[axis] && grid.cells()[axis] == 1;
      inverse_squares_[axis] = is_flat ? 0 : 1 / (spacing_[axis] * spacing_[axis]);
    }
    sources_.set_medium(speed_, spacing_[0] * spacing_[1] * spacing_[2]);
    pressure_.set_boundary(hc::neumann(0.0));  // where the config names no condition
    walls_.set(pressure_, 0);
  }

  [[nodiscard]] std::vector<hc::AnyField> fields() const override { return {pressure_}; }
  [[nodiscard]] std::vector<hc::AnyField> hidden_fields() const override { return {previous_}; }

  [[nodiscard]] app::TimeStep time_step() const override {
    const auto [x, y, z] = inverse_squares_;
    const double limit = 2 / (hc::max(speed_) * std::sqrt(wave::largest_eigenvalue * (x + y + z)));
    // Time is the less accurate direction, so stay well below the limit.
    return {.preferred = 0.5 * limit, .limit = limit, .uniform = true};
  }

  /// The medium starts at rest, as new fields do.
  void initialise() override {}

  void restore(const hc::Metadata& saved) override { walls_.update(pressure_, saved.time); }

  void advance(const app::Steps& steps) override {
    const auto [x, y, z] = inverse_squares_;
    x == y&& y == z ? take<true>(steps) : take<false>(steps);
    walls_.update(pressure_, steps.time(steps.count));  // for probes and files
  }

  [[nodiscard]] std::vector<app::Quantity> report() const override {
    const auto cells = static_cast<double>(pressure_.domain().count());
    return {{"minimum", hc::min(pressure_)},
            {"maximum", hc::max(pressure_)},
            {"rms", hc::norm(pressure_) / std::sqrt(cells)}};
  }

 private:
  template <bool Cubic>
  void take(const app::Steps& steps) {
    const wave::Laplacian<T, Cubic> laplacian(inverse_squares_, steps.dt);
    for (std::int64_t n = 0; n < steps.count; ++n) {
      walls_.update(pressure_, steps.time(n));
      if (damping_) {
        wave::leapfrog(pressure_, previous_, speed_, laplacian, *damping_,
                       static_cast<T>(steps.dt));
      } else {
        wave::leapfrog(pressure_, previous_, speed_, laplacian);
      }
      hc::swap_values(pressure_, previous_);
      sources_.emit(pressure_, steps.time(n), steps.dt);
    }
  }

  hc::Point spacing_;
  hc::Point inverse_squares_{};
  app::Walls walls_;
  Sources sources_;
  hc::Field<T> pressure_;
  hc::Field<T> previous_;
  hc::Field<T> speed_;
  std::optional<hc::Field<T>> damping_;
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
