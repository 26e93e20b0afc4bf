#include "program/probe_stages.hpp"

#include <bit>
#include <deque>

#include "base/stopwatch.hpp"
#include "geometry/weights.hpp"
#include "probe/limits.hpp"
#include "stencil/pass.hpp"

namespace halocart::detail {
namespace {

bool is_exposed(const AnyField& field) { return state_of(field).is_exposed(); }

/// Interpolates each probe whole, in the tile that has the middle of its values. A sum in parts
/// would have other bits.
struct SampleTask : Task {
  void run(const Box& box, Index /*thread*/, std::span<const Prefetch> /*ahead*/) const override {
    for (const Interpolator::Reading& reading : readings) reading.take_within(box);
  }
  void begin_wedges() override {
    prepare_for_probes(probes->grid, *fields, probes->options.interpolation, &probes->routes);
  }

  ProbeState* probes = nullptr;
  const std::vector<AnyField>* fields = nullptr;
  std::vector<Interpolator::Reading> readings;
};

/// A window's numbers gather where the fields live, and come to the host in one copy.
class SampleStage : public Stage {
 public:
  SampleStage(const Probes& probes, const FieldList& fields, Receivers receivers,
              Program::Values use)
      : handle_(probes),
        probes_(state_of(probes)),
        fields_(fields.begin(), fields.end()),
        receivers_(receivers),
        use_(std::move(use)) {
    probes_.require_samplable(fields_);
  }

  [[nodiscard]] bool delivers() const override { return true; }
  void ask(std::int64_t /*round*/, int turn) override {
    if (turn > 0) return;
    require_probe_limit(std::ssize(probes_.points), numbers_per_point(fields_));
    // Windows differ in length, and the buffer should not grow with each longer one.
    const Index room = std::bit_ceil(static_cast<unsigned>(turns)) * count() * 8;
    or_abort([&] { numbers_.reserve("halocart probe values", room); });
    window_bytes_ = turns * count() * 8;
  }

  void run(int turn) override {
    const ProfiledRegion region("halocart probes");
    prepare_for_probes(probes_.grid, fields_, probes_.options.interpolation, &probes_.routes);
    const Stopwatch stopwatch(probes_.grid.probe_seconds, unfenced_clock);
    probes_.interpolator.launch(fields_, numbers_.device<double>() + turn * count());
  }

  void deliver(std::int64_t round, int turn) override {
    if (turn == 0) numbers_.to_host(window_bytes_);
    {
      const ProfiledRegion region("halocart probes");
      const std::span numbers(numbers_.host<double>() + turn * count(),
                              static_cast<std::size_t>(count()));
      probes_.interpolator.add_walls(fields_, numbers);
      probes_.share(numbers, numbers_per_point(fields_), receivers_, values_);
    }
    use_(round, values_);
  }

  void describe(Footprints& footprints) const override {
    const int width = halo_needed(probes_.options.interpolation);
    for (const AnyField& handle : fields_) {
      const FieldState& field = state_of(handle);
      const Reach reach{.widths = {{{width, width}, {width, width}, {width, width}}}};
      footprints.add(field, Role::read, radius_of(field, reach), false);
    }
    footprints.end_task();
  }

  bool can_tile() override { return std::ranges::none_of(fields_, is_exposed); }

  void enlist(int turn, Pass& pass) override {
    probes_.require_samplable(fields_);
    SampleTask& task = pass.add<SampleTask>();
    task.probes = &probes_;
    task.fields = &fields_;
    probes_.interpolator.bind(fields_, numbers_.device<double>() + turn * count(), task.readings);
  }

 private:
  /// The numbers of one turn, at this rank's points.
  [[nodiscard]] Index count() const {
    return std::ssize(probes_.owned) * numbers_per_point(fields_);
  }

  Probes handle_;
  ProbeState& probes_;
  std::vector<AnyField> fields_;
  Receivers receivers_;
  Program::Values use_;
  Index window_bytes_ = 0;
  SharedBuffer numbers_;
  std::vector<double> values_;
};

struct InjectTask : Task {
  void run(const Box& box, Index /*thread*/, std::span<const Prefetch> /*ahead*/) const override {
    for (const auto& [injection, addition] : components) injection->add_within(addition, box);
    wall_values.fill(box);
  }
  void finish() override { outdate_ghosts(*field); }

  FieldState* field = nullptr;
  std::vector<std::pair<const Injection*, Injection::Addition>> components;
  WallFills wall_values;
};

class InjectStage : public Stage {
 public:
  InjectStage(const Probes& sources, const AnyField& field, const AnyField* scale,
              Program::Amounts amounts)
      : handle_(sources), sources_(state_of(sources)), field_(field), ask_(std::move(amounts)) {
    if (scale != nullptr) scale_.emplace(*scale);
    sources_.require_injectable(field_, std::ssize(sources_.points) * field_.components(), scale);
  }

  [[nodiscard]] bool asks() const override { return true; }
  void ask(std::int64_t round, int turn) override {
    if (turn == std::ssize(amounts_)) amounts_.emplace_back();
    amounts_[turn].assign(sources_.points.size() * numbers_per_point(field_), 0.0);
    ask_(round, amounts_[turn]);
  }

  void run(int turn) override {
    inject(handle_, field_, amounts_[turn].data(), count_of(turn), scale());
  }

  void describe(Footprints& footprints) const override {
    footprints.add(state_of(field_), Role::update, {}, false);
    if (scale_) footprints.add(state_of(*scale_), Role::read, {}, false);
    footprints.end_task();
  }

  // The ranks agree on the outcome of the first call.
  bool can_tile() override {
    return sources_.has_injected && !is_exposed(field_) && !(scale_ && is_exposed(*scale_));
  }

  void enlist(int turn, Pass& pass) override {
    sources_.require_same_amounts(amounts_[turn], field_);
    sources_.require_injectable(field_, count_of(turn), scale());
    InjectTask& task = pass.add<InjectTask>();
    FieldState& field = state_of(field_);
    task.field = &field;
    task.components.clear();
    for (int c = 0; c < field_.components(); ++c) {
      task.components.emplace_back(&sources_.injection_for(field, c),
                                   Injection::Addition(field, c, amounts_[turn].data(),
                                                       scale_ ? &state_of(*scale_) : nullptr));
    }
    task.wall_values.clear();
    task.wall_values.add_wall_values(field);
  }

 private:
  [[nodiscard]] const AnyField* scale() const { return scale_ ? &*scale_ : nullptr; }
  [[nodiscard]] Index count_of(int turn) const {
    return std::ssize(amounts_[turn]) / info(field_.type()).scalars;
  }

  Probes handle_;
  ProbeState& sources_;
  AnyField field_;
  std::optional<AnyField> scale_;
  Program::Amounts ask_;
  std::deque<std::vector<double>> amounts_;  ///< by turn
};

}  // namespace

std::unique_ptr<Stage> sample_stage(const Probes& probes, const FieldList& fields,
                                    Receivers receivers, Program::Values use) {
  return std::make_unique<SampleStage>(probes, fields, receivers, std::move(use));
}

std::unique_ptr<Stage> inject_stage(const Probes& sources, const AnyField& field,
                                    const AnyField* scale, Program::Amounts amounts) {
  return std::make_unique<InjectStage>(sources, field, scale, std::move(amounts));
}

}  // namespace halocart::detail
