// The calls of Program, and the stages that keep its kernels and callbacks.

#include <deque>
#include <limits>
#include <variant>

#include <halocart/program/program.hpp>

#include "base/boxes.hpp"
#include "base/execution.hpp"
#include "program/probe_stages.hpp"
#include "stencil/rounds.hpp"
#include "stencil/stencil_stages.hpp"
#include "stencil/totals.hpp"
#include "stencil/validation.hpp"

namespace halocart {
namespace detail {
namespace {

/// What a stencil's stage owns. It is a base class, so that it is there when that stage is made.
struct OwnedStencil {
  OwnedStencil(std::string_view name, const Box* points, StencilParts given)
      : label(name), parts(std::move(given)) {
    if (points != nullptr) box = *points;
    for (Argument& argument : parts.arguments) {
      argument.shapes = shapes.emplace_back(argument.shapes.begin(), argument.shapes.end());
      if (argument.table.empty()) continue;
      std::vector<Line>& lines =
          tables.emplace_back(ceil_div(std::ssize(argument.table), cache_line));
      std::memcpy(lines.data(), argument.table.data(), argument.table.size());
      argument.table = std::as_bytes(std::span(lines)).first(argument.table.size());
    }
  }
  [[nodiscard]] Stencil with(std::span<const Argument> arguments) const {
    return {label, box ? &*box : nullptr, arguments, parts.kernel};
  }

  std::string label;
  std::optional<Box> box;
  StencilParts parts;
  // What the arguments refer to.
  struct alignas(cache_line) Line {
    std::array<std::byte, cache_line> bytes;
  };
  std::deque<std::vector<Line>> tables;
  std::deque<std::vector<Shape>> shapes;
};

/// A stencil whose `per_round` values and results wait, turn by turn, for their window's two ends.
class KeptStencilStage : OwnedStencil, public StencilStage {
 public:
  KeptStencilStage(std::string_view name, const Box* points, StencilParts given)
      : OwnedStencil(name, points, std::move(given)),
        StencilStage(with(parts.arguments)),
        varies_(!parts.values.empty() ||
                std::ranges::any_of(parts.arguments, is_reduction, &Argument::role)) {}

  [[nodiscard]] bool asks() const override { return !parts.values.empty(); }
  [[nodiscard]] bool delivers() const override {
    return parts.callback || std::ranges::any_of(parts.arguments, is_reduction, &Argument::role);
  }

  void ask(std::int64_t round, int turn) override {
    if (!varies_) return;
    if (turn == std::ssize(turns_)) add_turn();
    auto value = parts.values.begin();
    for (const Argument& argument : turns_[turn].arguments) {
      if (argument.role == Role::value) (*value++)(round, argument.result);
    }
  }

  void deliver(std::int64_t round, int turn) override {
    for (std::size_t n = 0; n < parts.arguments.size(); ++n) {
      if (!is_reduction(parts.arguments[n].role)) continue;
      std::visit(
          [&]<class T>(const T& result) { *static_cast<T*>(parts.arguments[n].result) = result; },
          turns_[turn].kept[n]);
    }
    if (parts.callback) parts.callback(round);
  }

 private:
  using Kept = std::variant<ValueBytes, double, std::int64_t, std::vector<double>,
                            std::vector<std::int64_t>>;
  struct Turn {
    std::vector<Argument> arguments;
    std::vector<Kept> kept;  ///< what each argument's `result` points at
  };

  static Kept room_for(const Argument& argument) {
    if (!is_reduction(argument.role)) return ValueBytes{};
    if (argument.kept_axis < 0) return argument.integer ? Kept(std::int64_t{0}) : Kept(0.0);
    return argument.integer ? Kept(std::vector<std::int64_t>()) : Kept(std::vector<double>());
  }

  void add_turn() {
    Turn& turn = turns_.emplace_back(Turn{parts.arguments, {}});
    turn.kept.reserve(turn.arguments.size());
    for (Argument& argument : turn.arguments) {
      argument.result = std::visit([](auto& room) -> void* { return &room; },
                                   turn.kept.emplace_back(room_for(argument)));
    }
  }

  [[nodiscard]] Stencil in_turn(int turn) const override {
    return with(varies_ ? turns_[turn].arguments : parts.arguments);
  }

  bool varies_;
  std::deque<Turn> turns_;
};

class CallStage : public Stage {
 public:
  explicit CallStage(Program::Callback function) : function_(std::move(function)) {}

  [[nodiscard]] bool ends_window() const override { return true; }
  void deliver(std::int64_t round, int /*turn*/) override { function_(round); }

  void run(int /*turn*/) override {}
  void describe(Footprints& /*footprints*/) const override {}
  bool can_tile() override { return false; }
  void enlist(int /*turn*/, Pass& /*pass*/) override {}

 private:
  Program::Callback function_;
};

template <class Function>
Function required(Function function, const char* stage) {
  if (!function) fail("the Program's ", stage, " needs a function, but got an empty one");
  return function;
}

}  // namespace
}  // namespace detail

struct Program::State {
  explicit State(const Grid& on) : handle(on), grid(detail::state_of(on)) {}

  void require_idle(const char* call) const {
    if (running)
      detail::fail("a Program's own callback cannot ", call, " it; use a second Program");
  }

  void keep(detail::FieldState& field) {
    require_idle("add a stage to");
    if (&field.grid != &grid)
      detail::fail("field '", field.name, "' is not on the grid that the Program was made for");
    fields.push_back(field.shared_from_this());
  }

  /// Stages hold on to fields, and not to the user's handles.
  void require_no_swapped_handles() const {
    for (const auto& field : fields) {
      if (field->swapped_at <= made_at) continue;
      const auto partner = std::ranges::find(fields, field->swapped_with.lock());
      if (partner == fields.end()) continue;
      detail::fail("the handles of '", field->name, "' and '", (*partner)->name,
                   "' were swapped, which a Program's stages do not follow; use swap_values");
    }
  }

  void add_inject(const Probes& sources, const AnyField& field, const AnyField* scale,
                  Amounts amounts, Every when) {
    keep(detail::state_of(field));
    add(detail::inject_stage(sources, field, scale, detail::required(std::move(amounts), "inject")),
        when);
    used.push_back({&detail::state_of(sources), false});
    used.push_back({&detail::state_of(field), true});
    if (scale != nullptr) used.push_back({&detail::state_of(*scale), false});
  }

  void add_sample(const Probes& probes, const FieldList& sampled, detail::Receivers receivers,
                  Values use, Every when) {
    for (const AnyField& field : sampled) keep(detail::state_of(field));
    add(detail::sample_stage(probes, sampled, receivers, std::move(use)), when);
    used.push_back({&detail::state_of(probes), false});
    for (const AnyField& field : sampled) used.push_back({&detail::state_of(field), false});
  }

  void add(std::unique_ptr<detail::Stage> stage, Every when) {
    require_idle("add a stage to");
    grid.check_call("Program", "stage", stages.size(), when.period, when.remainder);
    if (when.period < 1 || when.remainder < 0 || when.remainder >= when.period) {
      detail::fail("every(", when.period, ", ", when.remainder,
                   ") needs a period of 1 or more, and a first round from 0 to below it");
    }
    stage->period = when.period;
    stage->remainder = when.remainder;
    stages.push_back(owned.emplace_back(std::move(stage)).get());
  }

  Grid handle;
  detail::GridState& grid;
  std::vector<std::shared_ptr<const detail::FieldState>> fields;
  std::vector<detail::Usage> used;  ///< by the stages that were accepted
  std::vector<std::unique_ptr<detail::Stage>> owned;
  std::vector<detail::Stage*> stages;
  detail::Rounds rounds;
  std::int64_t made_at = grid.events;
  std::optional<std::int64_t> next_round = 0;  ///< unknown after an Error
  bool running = false;
};

Program::Program(const Grid& grid) : state_(std::make_unique<State>(grid)) {}
Program::Program(Program&& other) noexcept = default;
Program& Program::operator=(Program&& other) noexcept = default;
Program::~Program() = default;

void Program::add(std::string_view label, const Box* box, detail::StencilParts parts, Every when) {
  std::vector<detail::Usage> used;
  for (const detail::Argument& argument : parts.arguments) {
    if (argument.field == nullptr) continue;
    state_->keep(*argument.field);
    used.push_back({argument.field, detail::is_written(argument.role)});
  }
  state_->add(std::make_unique<detail::KeptStencilStage>(label, box, std::move(parts)), when);
  std::ranges::copy(used, std::back_inserter(state_->used));
}

void Program::swap_values(const AnyField& a, const AnyField& b, Every when) {
  state_->keep(detail::state_of(a));
  state_->keep(detail::state_of(b));
  state_->add(std::make_unique<detail::SwapStage>(detail::state_of(a), detail::state_of(b)), when);
  for (const AnyField& field : {a, b}) state_->used.push_back({&detail::state_of(field), true});
}

void Program::inject(const Probes& sources, const AnyField& field, Amounts amounts, Every when) {
  state_->add_inject(sources, field, nullptr, std::move(amounts), when);
}

void Program::inject(const Probes& sources, const AnyField& field, const AnyField& scale,
                     Amounts amounts, Every when) {
  state_->add_inject(sources, field, &scale, std::move(amounts), when);
}

void Program::sample(const Probes& probes, const FieldList& fields, Values use, Every when) {
  state_->add_sample(probes, fields, detail::Receivers::all_ranks,
                     detail::required(std::move(use), "sample"), when);
}

void Program::sample_owned(const Probes& probes, const FieldList& fields, Values use, Every when) {
  state_->add_sample(probes, fields, detail::Receivers::owners,
                     detail::required(std::move(use), "sample_owned"), when);
}

void Program::call(Callback function, Every when) {
  const auto checked = [state = state_.get(),
                        inner = detail::required(std::move(function), "call")](std::int64_t round) {
    inner(round);
    state->require_no_swapped_handles();
  };
  state_->add(std::make_unique<detail::CallStage>(checked), when);
}

void Program::run(std::int64_t count) {
  state_->require_idle("run");
  const std::optional<std::int64_t> first = state_->next_round;
  if (!first)
    detail::fail(
        "the Program's last run ended in an error; set its fields, and call run(count, first)");
  run(count, *first);
}

void Program::run(std::int64_t count, std::int64_t first) {
  State& state = *state_;
  state.require_idle("run");
  state.grid.check_call("run", "Program", count, first, state.stages.size());
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max() / 2;
  if (count < 0 || first < 0 || count > most - first) {
    detail::fail("a Program cannot run ", count, " rounds from round ", first,
                 "; its rounds go from 0 to ", most);
  }
  for (const detail::Usage& use : state.used) state.grid.require_in_round("another Program", use);
  const detail::ProfiledRegion region("halocart program");
  state.require_no_swapped_handles();
  state.next_round.reset();
  state.running = true;
  try {
    state.rounds.run(state.grid, state.stages, first, count, state.used);
  } catch (...) {
    state.running = false;
    throw;
  }
  state.running = false;
  state.next_round = first + count;
}

bool Program::may_feed_back() const {
  return std::ranges::any_of(state_->stages, &detail::Stage::asks) &&
         std::ranges::any_of(state_->stages, &detail::Stage::delivers);
}

std::int64_t Program::preferred_rounds() const {
  return state_->rounds.best_depth(state_->grid, state_->stages);
}

}  // namespace halocart
