// Gray-Scott reaction-diffusion. The driver adds the command line, probes, checkpoints and restart.

#include <halocart/app/app.hpp>

namespace hc = halocart;
namespace app = halocart::app;

namespace {

using Field = hc::Field<double>;
using In = hc::In<double>;

struct Model {
  double diffusivity_u, diffusivity_v, feed, kill;
};

struct Weights {
  double x, y, z;
};

KOKKOS_INLINE_FUNCTION double laplacian(In f, Weights w) {
  return w.x * (f(-1, 0, 0) + f(1, 0, 0) - 2 * f()) + w.y * (f(0, -1, 0) + f(0, 1, 0) - 2 * f()) +
         w.z * (f(0, 0, -1) + f(0, 0, 1) - 2 * f());
}

class Reaction : public app::Simulation {
 public:
  explicit Reaction(const app::Setup& setup)
      : model_{setup.config.positive("diffusivity_u"), setup.config.positive("diffusivity_v"),
               setup.config.positive("feed"), setup.config.positive("kill")},
        initial_u_(setup.config.table("initial"), "u"),
        initial_v_(setup.config.table("initial"), "v"),
        u_(setup.grid, "u", {.halo = setup.probe_halo}),
        v_(u_.like("v")),
        next_u_(u_.like("next u")),
        next_v_(u_.like("next v")) {
    if (!setup.spacing) throw hc::Error("this app needs evenly spaced cells");
    const auto [dx, dy, dz] = *setup.spacing;
    weights_ = {1 / (dx * dx), 1 / (dy * dy), 1 / (dz * dz)};
  }

  [[nodiscard]] std::vector<hc::AnyField> fields() const override { return {u_, v_}; }

  [[nodiscard]] app::TimeStep time_step() const override {
    const double diffusivity = std::max(model_.diffusivity_u, model_.diffusivity_v);
    const double limit = 0.5 / (diffusivity * (weights_.x + weights_.y + weights_.z));
    return {.preferred = std::min(0.8 * limit, 1.0), .limit = limit};
  }

  void initialise() override {
    initial_u_.fill(u_);
    initial_v_.fill(v_);
  }

  [[nodiscard]] std::optional<hc::Program> program(const app::Steps& steps) override {
    const Model m = model_;  // a kernel may capture values, but not `this`
    const Weights weights = weights_;
    const double dt = steps.dt;
    hc::Program step(u_.grid());
    step.apply(
        "react", hc::read(u_, hc::star(1)), hc::read(v_, hc::star(1)), hc::write(next_u_),
        hc::write(next_v_),
        KOKKOS_LAMBDA(In u, In v, hc::Out<double> new_u, hc::Out<double> new_v) {
          const double reacted = u() * v() * v();
          const double du = m.diffusivity_u * laplacian(u, weights) + m.feed * (1 - u());
          const double dv = m.diffusivity_v * laplacian(v, weights) - (m.feed + m.kill) * v();
          new_u() = u() + dt * (du - reacted);
          new_v() = v() + dt * (dv + reacted);
        });
    step.swap_values(u_, next_u_);
    step.swap_values(v_, next_v_);
    return step;
  }

  [[nodiscard]] std::vector<app::Quantity> report() const override {
    const auto cells = static_cast<double>(u_.domain().count());
    return {{"mean_u", hc::sum(u_) / cells}, {"mean_v", hc::sum(v_) / cells}};
  }

 private:
  Model model_;
  Weights weights_{};
  app::FieldSource initial_u_, initial_v_;
  Field u_, v_, next_u_, next_v_;
};

}  // namespace

int main(int argc, char** argv) {
  return app::run(
      argc, argv,
      {.name = "reaction",
       .description = "Grows Gray-Scott patterns.",
       .make = [](const app::Setup& setup) { return std::make_unique<Reaction>(setup); }});
}
