// An app that makes the mistakes that its config asks for. test_bad_input.py runs it.

#include <halocart/app/app.hpp>

namespace hc = halocart;
namespace app = halocart::app;

namespace {

class Careless : public app::Simulation {
 public:
  explicit Careless(const app::Setup& setup)
      : swaps_handles_(setup.config.get("swaps_handles", false)),
        step_(setup.config.get("local_step", false) ? 1 + setup.grid.rank() : 1),
        quantity_(setup.config.get("local_report", false) ? setup.grid.rank() : 0),
        u_(setup.grid, "u"),
        other_(setup.grid, setup.config.get<std::string>("name", "other")) {}

  [[nodiscard]] std::vector<hc::AnyField> fields() const override { return {u_}; }
  [[nodiscard]] std::vector<hc::AnyField> hidden_fields() const override { return {other_}; }
  [[nodiscard]] app::TimeStep time_step() const override { return {.preferred = step_}; }
  [[nodiscard]] std::vector<app::Quantity> report() const override { return {{"q", quantity_}}; }
  void initialise() override {}

  void advance(const app::Steps& /*steps*/) override {
    if (swaps_handles_) std::swap(u_, other_);
  }

 private:
  bool swaps_handles_;
  double step_, quantity_;
  hc::Field<double> u_, other_;
};

}  // namespace

int main(int argc, char** argv) {
  return app::run(argc, argv, {.name = "careless", .make = [](const app::Setup& setup) {
                                 return std::make_unique<Careless>(setup);
                               }});
}
