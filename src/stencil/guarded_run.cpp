#include "stencil/guarded_run.hpp"

#include <algorithm>
#include <cstring>

#include <halocart/detail/stencil/guard.hpp>

#include "base/boxes.hpp"
#include "field/field_state.hpp"
#include "stencil/slips.hpp"
#include "stencil/totals.hpp"
#include "stencil/validation.hpp"

namespace halocart::detail {
namespace {

struct Findings {
  int trace;
  std::array<Trespass, max_arguments> trespasses;

  static Index bytes_for(std::size_t arguments) {
    return static_cast<Index>(offsetof(Findings, trespasses) + arguments * sizeof(Trespass));
  }
};

/// The bytes of results that are buffered at once: few enough for a CPU's first cache, enough to
/// keep a GPU busy.
Index results_at_once() { return fields_on_gpu() ? Index{16} << 20U : Index{16} << 10U; }

}  // namespace

GuardedRun::GuardedRun() = default;
GuardedRun::GuardedRun(GuardedRun&& other) noexcept = default;
GuardedRun::~GuardedRun() = default;

Index GuardedRun::prepare(std::span<const Argument> arguments, const CompiledKernel& kernel,
                          Index points) {
  arguments_ = arguments;
  kernel_ = &kernel;
  has_presets_ = has_integers_ = false;
  runs_ = 0;
  outputs_.clear();
  findings_.reserve("halocart findings", sizeof(Findings));
  make_guards();
  Index point_bytes = 0;
  for (std::size_t n = 0; n < arguments.size(); ++n) {
    const Argument& argument = arguments[n];
    const FieldState* field = argument.field;
    if (is_reduction(argument.role))
      outputs_.push_back(
          {n, false, {{}, 0, argument.integer ? ValueType::int64 : ValueType::float64}});
    if (field == nullptr || !is_written(argument.role)) continue;
    const bool preset = loses_old_values(argument, arguments, kernel);
    outputs_.push_back({n, preset, {{}, 0, field->type}});
    point_bytes += field->point_bytes();
    has_presets_ |= preset;
    has_integers_ |= preset && field->type < ValueType::float32;
  }
  const Index most = point_bytes == 0 ? points : ceil_div(results_at_once(), point_bytes);
  results_.reserve("halocart guarded results",
                   most * point_bytes + std::ssize(outputs_) * cache_line);
  // Now, since a thread may have no guarded point until long after the first calls.
  for (Bytes& attempt : attempts_) {
    attempt.resize(max_arguments);
    for (std::size_t n = 0; has_presets_ && n < outputs_.size(); ++n)
      attempt[n].reserve(most * std::max<Index>(point_bytes, 8));
  }
  slots_.reserve(arguments.size());
  return most;
}

void GuardedRun::make_guards() {
  Index bytes = 0;
  for (const Argument& argument : arguments_)
    bytes += std::ssize(argument.shapes) * Index{sizeof(Guard)};
  component_guards_.reserve("halocart guards", bytes);
  guards_.clear();
  Index made = 0;
  for (const Argument& argument : arguments_) {
    const int components = argument.field != nullptr      ? argument.field->options.components
                           : argument.role == Role::table ? static_cast<int>(argument.entries)
                                                          : 1;
    Trespass* trespass = findings_.device<Findings>()->trespasses.data() + guards_.size();
    const Guard* first = component_guards_.device<Guard>() + made;
    const auto guard_of = [&](const Shape& shape, int owner) {
      const auto& [lower, upper, diagonals] = shape;
      return Guard{lower[0],  lower[1],   lower[2], upper[0], upper[1], upper[2],
                   diagonals, components, trespass, first,    owner};
    };
    guards_.push_back(guard_of(argument.shape, 0));
    for (int c = 0; c < std::ssize(argument.shapes); ++c)
      component_guards_.host<Guard>()[made++] = guard_of(argument.shapes[c], c);
  }
  component_guards_.to_device(bytes);
}

void GuardedRun::bind_outputs(Tile& tile) {
  slots_.assign(tile.slots, tile.slots + arguments_.size());
  tile.slots = slots_.data();
  const Strides dense = dense_strides(tile.box.extents());
  std::byte* free = results_.data();
  for (Output& output : outputs_) {
    const FieldState* field = arguments_[output.argument].field;
    if (field == nullptr) {
      output.values.first = static_cast<std::byte*>(slots_[output.argument].base);
      output.values.count = dense[3];
      continue;
    }
    output.origin = static_cast<std::byte*>(slots_[output.argument].base);
    output.values.first = free;
    output.values.count = dense[3] * field->options.components;
    // A `read` of the same field has no offsets, and must see what the kernel has just assigned.
    for (std::size_t n = 0; n < slots_.size(); ++n) {
      if (arguments_[n].field != field) continue;
      slots_[n].base = free;
      slots_[n].bias = -offset_of(tile.box.lower, dense);
      slots_[n].steps = {dense[1], dense[2], dense[3]};
    }
    free += round_up(output.values.count * field->value_bytes, cache_line);
  }
}

void GuardedRun::copy(const Output& output, const Box& box, bool to_field) const {
  const FieldState* field = arguments_[output.argument].field;
  if (field == nullptr) return;
  const Strides dense = dense_strides(box.extents());
  std::byte* stored =
      output.origin + offset_of(box.lower, field->layout.strides) * field->value_bytes;
  const StridedCopy copy{to_field ? stored : output.values.first,
                         to_field ? field->layout.strides : dense,
                         to_field ? output.values.first : stored,
                         to_field ? dense : field->layout.strides,
                         box.extents(),
                         field->options.components,
                         field->value_bytes};
  fields_on_device() ? copy_on_device(copy) : copy_on_this_thread(copy);
}

void GuardedRun::attempt(const Tile& tile, Preset kind) const {
  for (const Output& output : outputs_)
    output.preset ? preset(output.values, kind) : copy(output, tile.box, false);
  kernel_->run(tile);
}

void GuardedRun::keep_outputs(Bytes& all) const {
  for (std::vector<std::byte>& bytes : all) bytes.clear();
  for (std::size_t n = 0; n < outputs_.size(); ++n) {
    const auto& [first, count, type] = outputs_[n].values;
    all[n].resize(count * info(type).bytes);
    if (fields_on_device()) {
      copy_to_host(all[n].data(), first, std::ssize(all[n]));
    } else {
      std::copy_n(first, all[n].size(), all[n].begin());
    }
  }
}

/// Settles a suspicion. The outputs of a correct kernel do not depend on the presets.
std::string GuardedRun::compare_presets(const Tile& tile) {
  auto& [first, second, third] = attempts_;
  keep_outputs(first);
  attempt(tile, Preset::contrary);
  keep_outputs(second);
  if (first == second) return {};
  // A kernel that draws random numbers does not repeat both results again and again.
  constexpr int repetitions = 64;
  for (int n = 0; n < repetitions; ++n) {
    attempt(tile, n % 2 == 0 ? Preset::telltale : Preset::contrary);
    keep_outputs(third);
    if (third != (n % 2 == 0 ? first : second)) return {};
  }

  // Where no `write` itself differs, the old value of one of them went into another output.
  std::vector<const FieldState*> suspects;
  Index place = 0;
  for (std::size_t n = 0; n < outputs_.size(); ++n) {
    const Output& output = outputs_[n];
    if (output.preset) suspects.push_back(arguments_[output.argument].field);
    if (first[n] == second[n]) continue;
    place = (std::ranges::mismatch(first[n], second[n]).in1 - first[n].begin()) /
            info(output.values.type).bytes;
    if (!output.preset) continue;
    suspects = {suspects.back()};
    break;
  }
  const auto [nx, ny, nz] = tile.box.extents();
  const Index3& corner = tile.box.lower;
  const Index3& block = suspects.front()->layout.block.lower;
  return describe_old_value(
      suspects, {block[0] + corner[0] + place % nx, block[1] + corner[1] + place / nx % ny,
                 block[2] + corner[2] + place / nx / ny % nz});
}

std::string GuardedRun::run(Tile tile) {
  bind_outputs(tile);
  tile.guards = guards_.data();
  const Index bytes = Findings::bytes_for(arguments_.size());
  const Findings& found = *findings_.host<Findings>();
  std::memset(findings_.host(), 0, bytes);
  findings_.to_device(bytes);
  attempt(tile, Preset::telltale);
  for (const Output& output : outputs_) {
    if (has_presets_) look_for_traces(output.values, &findings_.device<Findings>()->trace);
  }
  findings_.to_host(bytes);

  for (std::size_t n = 0; n < arguments_.size(); ++n) {
    const Trespass& trespass = found.trespasses[n];
    if (trespass.has_component != 0) return describe_component(arguments_[n], trespass.component);
    if (trespass.has_offset != 0) return describe_offset(arguments_[n], trespass);
  }
  // A clamp or a comparison leaves no trace, nor do many calculations with integers. So a kernel
  // that can be repeated is compared without suspicion too: with reals in a sample of the runs.
  const bool is_due = has_presets_ && (has_integers_ || runs_ < 2 || runs_ % 16 == 0);
  ++runs_;
  if (found.trace != 0 || (is_due && is_repeatable(*kernel_))) {
    if (std::string slip = compare_presets(tile); !slip.empty()) return slip;
  }
  for (const Output& output : outputs_) copy(output, tile.box, true);
  return {};
}

}  // namespace halocart::detail
