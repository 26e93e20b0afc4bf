// An app that makes the mistakes that its config asks for. test_bad_input.py runs it.

#include <stdexcept>

#include <halocart/app/app.hpp>

namespace hc = halocart;
namespace app = halocart::app;

namespace {

void add_heating(hc::Program& step, const hc::Field<double>& u, const double& reading) {
  step.apply(
      "heat", hc::update(u), hc::per_round([&](std::int64_t) { return 1 - reading; }),
      KOKKOS_LAMBDA(hc::Out<double> value, double lack) { value() += lack / 2; });
}

class Careless : public app::Simulation {
 public:
  explicit Careless(const app::Setup& setup)
      : swaps_handles_(setup.config.get("swaps_handles", false)),
        fails_at_(setup.config.count("fails_at", 1000)),
        blows_up_(setup.config.get("blows_up", false)),
        feeds_back_(setup.config.get("feeds_back", false)),
        step_(setup.config.get("local_step", false) ? 1 + setup.grid.rank() : 1),
        quantity_(setup.config.get("local_report", false) ? setup.grid.rank() : 0),
        u_(setup.grid, "u"),
        other_(setup.grid, setup.config.get<std::string>("name", "other")) {
    if (setup.config.has("formula")) step_ = setup.config.formula("formula", {"x", "y"})({1});
  }

  [[nodiscard]] std::vector<hc::AnyField> fields() const override { return {u_}; }
  [[nodiscard]] std::vector<hc::AnyField> hidden_fields() const override { return {other_}; }
  [[nodiscard]] app::TimeStep time_step() const override {
    return {.preferred = step_ / (1 + hc::max(u_)), .adaptive = blows_up_};
  }
  [[nodiscard]] std::vector<app::Quantity> report() const override { return {{"q", quantity_}}; }
  void initialise() override {}

  /// A thermostat, in which one callback reads what another has stored.
  [[nodiscard]] std::optional<hc::Program> program(const app::Steps& /*steps*/) override {
    if (!feeds_back_) return {};
    hc::Program step(u_.grid());
    add_heating(step, u_, reading_);
    step.sample(hc::Probes(u_.grid(), {{0.5, 0.5, 0.5}}), u_,
                [this](std::int64_t, std::span<const double> values) { reading_ = values[0]; });
    return step;
  }

  void advance(const app::Steps& steps) override {
    if (steps.first + steps.count > fails_at_) throw std::runtime_error("the app's own trouble");
    if (blows_up_ && steps.first == 2) u_.fill(std::numeric_limits<double>::infinity());
    if (swaps_handles_) std::swap(u_, other_);
  }

 private:
  bool swaps_handles_;
  std::int64_t fails_at_;
  bool blows_up_;
  bool feeds_back_;
  double reading_ = 0;
  double step_, quantity_;
  hc::Field<double> u_, other_;
};

}  // namespace

int main(int argc, char** argv) {
  return app::run(argc, argv, {.name = "careless", .make = [](const app::Setup& setup) {
                                 return std::make_unique<Careless>(setup);
                               }});
}
