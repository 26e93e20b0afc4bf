// An app whose field is the time, and that notes what the driver asks of it. test_driver.py runs
// it.

#include <fstream>

#include <halocart/app/app.hpp>

namespace hc = halocart;
namespace app = halocart::app;

namespace {

struct Timer : app::Simulation {
  explicit Timer(const app::Setup& setup)
      : uniform(setup.config.get("uniform", false)),
        directory(setup.directory),
        u(setup.grid, "u", {.component_names = {"sum", "end"}}),
        twice(setup.grid, "twice") {}

  [[nodiscard]] std::vector<hc::AnyField> fields() const override { return {u}; }
  [[nodiscard]] std::vector<hc::AnyField> derived_fields() const override { return {twice}; }
  [[nodiscard]] app::TimeStep time_step() const override {
    return {.preferred = 0.03, .uniform = uniform};
  }
  [[nodiscard]] std::vector<app::Quantity> report() const override {
    return {{"end", hc::max(u, 1)}};
  }
  void initialise() override {}

  void derive() const override {
    twice.fill(2 * hc::max(u, 1));
    ++derivations;
  }

  [[nodiscard]] std::optional<hc::Program> program(const app::Steps& steps) override {
    const double dt = steps.dt;
    hc::Program step(u.grid());
    step.apply(
        "tick", hc::update(u),
        hc::per_round([steps](std::int64_t n) { return steps.time_of(n + 1); }),
        KOKKOS_LAMBDA(hc::Out<double> out, double end) {
          out[0]() += dt;
          out[1]() = end;
        });
    return step;
  }

  void conclude() const override {
    hc::on_root(u.grid().comm(),
                [&] { std::ofstream(directory / "derivations.txt") << derivations; });
  }

  bool uniform;
  std::filesystem::path directory;
  hc::Field<double> u, twice;
  mutable int derivations = 0;
};

struct Alarm : Timer {
  explicit Alarm(const app::Setup& setup)
      : Timer(setup),
        at(setup.config.positive("alarm") + setup.config.get("by_rank", 0.0) * setup.grid.rank()) {}
  [[nodiscard]] bool finished() const override { return hc::max(u, 1) > at; }

  double at;
};

}  // namespace

int main(int argc, char** argv) {
  const auto make = [](const app::Setup& setup) -> std::unique_ptr<app::Simulation> {
    if (setup.config.has("alarm")) return std::make_unique<Alarm>(setup);
    return std::make_unique<Timer>(setup);
  };
  return app::run(argc, argv, {.name = "clock", .make = make});
}
