#pragma once

// Runs a kernel so that its slips show.

#include <array>
#include <span>
#include <string>
#include <vector>

#include <halocart/detail/stencil/sweep.hpp>

#include "base/buffer.hpp"
#include "stencil/presets.hpp"

namespace halocart::detail {

/// One thread's way to run a kernel under guard. The kernel writes to a buffer, and its results
/// reach the fields only if it made no slip there.
class GuardedRun {
 public:
  // Not inline, since a Guard needs Kokkos, and this header's users do not.
  GuardedRun();
  GuardedRun(GuardedRun&& other) noexcept;
  ~GuardedRun();

  /// Returns the most points that `run` takes at once. Not for inside a parallel region.
  Index prepare(std::span<const Argument> arguments, const CompiledKernel& kernel, Index points);
  /// Returns what the kernel did wrong and what to write instead, or else nothing. The terms of
  /// reductions must be bound to buffers without gaps.
  [[nodiscard]] std::string run(Tile tile);

 private:
  /// An argument that the kernel assigns to.
  struct Output {
    std::size_t argument;
    bool preset;
    Values values;
    std::byte* origin = nullptr;  ///< of the field's memory in this call
  };
  using Bytes = std::vector<std::vector<std::byte>>;

  void make_guards();
  void bind_outputs(Tile& tile);
  void copy(const Output& output, const Box& box, bool to_field) const;
  void attempt(const Tile& tile, Preset kind) const;
  void keep_outputs(Bytes& all) const;
  [[nodiscard]] std::string compare_presets(const Tile& tile);

  std::span<const Argument> arguments_;
  const CompiledKernel* kernel_ = nullptr;
  bool has_presets_ = false;
  bool has_integers_ = false;  ///< among the presets
  Index runs_ = 0;             ///< in this call
  std::vector<Output> outputs_;
  std::vector<Guard> guards_;
  SharedBuffer component_guards_;
  std::vector<Slot> slots_;
  std::array<Bytes, 3> attempts_;
  Buffer results_;
  SharedBuffer findings_;
};

}  // namespace halocart::detail
