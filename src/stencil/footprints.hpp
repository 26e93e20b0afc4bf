#pragma once

#include <utility>
#include <vector>

#include <halocart/detail/stencil/sweep.hpp>

#include "field/field_state.hpp"
#include "stencil/skew.hpp"

namespace halocart::detail {

/// Tells a Skew of the fields' memory, which changes hands at each swap.
class Footprints {
 public:
  void clear();
  /// `everywhere` is false for a task that uses only a few points.
  void add(const FieldState& field, Role role, const Index3& radius = {}, bool everywhere = true);
  void end_task();
  void swap(const FieldState& a, const FieldState& b);

  [[nodiscard]] const Skew& skew() const { return skew_; }

 private:
  /// The field that has, at the start, the memory that this one has now.
  const FieldState*& first_owner(const FieldState& field);

  std::vector<std::pair<const FieldState*, const FieldState*>> owners_;
  std::vector<Skew::Access> accesses_;
  Skew skew_;
};

}  // namespace halocart::detail
