#pragma once

// The stages that `apply` and `swap_values` add to a Program.

#include <optional>

#include "stencil/stage.hpp"

namespace halocart::detail {

/// It owns nothing of the stencil.
class StencilStage : public Stage {
 public:
  /// Throws Error where `apply` would refuse the arguments.
  explicit StencilStage(const Stencil& stencil);

  void run(int turn) override { sweep(in_turn(turn)); }
  void describe(Footprints& footprints) const override;
  [[nodiscard]] std::uint64_t key() const override;
  bool can_tile() override;
  void enlist(int turn, Pass& pass) override;

  [[nodiscard]] FieldState& domain() const { return domain_; }

 private:
  [[nodiscard]] virtual Stencil in_turn(int /*turn*/) const { return stencil_; }

  Stencil stencil_;
  FieldState& domain_;
  std::optional<bool> holds_address_;  ///< on any rank
};

class SwapStage : public Stage {
 public:
  /// Throws Error where `swap_values` would.
  SwapStage(FieldState& a, FieldState& b);

  void run(int /*turn*/) override { swap_storage(a_, b_); }
  void describe(Footprints& footprints) const override;
  bool can_tile() override { return !a_.is_exposed() && !b_.is_exposed(); }
  void enlist(int turn, Pass& pass) override;

 private:
  FieldState& a_;
  FieldState& b_;
};

}  // namespace halocart::detail
