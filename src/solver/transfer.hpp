#pragma once

#include <halocart/field/field.hpp>

#include "field/field_state.hpp"
#include "solver/coarsening.hpp"

namespace halocart::detail {

/// Between a level and the next coarser one, on the same ranks. Interpolation is linear, and
/// restriction is its transpose, which keeps the preconditioner symmetric.
class Transfer {
 public:
  /// The halo that the fine residual needs.
  static constexpr int halo = 2;

  /// Weights along one axis, by local index. Those past `count` are 0, at an index that is valid.
  template <int Most>
  struct Taps {
    Kokkos::Array<double, Most> weight;
    Kokkos::Array<std::int32_t, Most> index;
    std::int32_t count;
  };

  void plan(const GridState& fine, const GridState& coarse, const Groups& groups,
            const FixedWalls& walls);

  // Both are collective.
  void restrict_to(const Field<double>& coarse, const Field<double>& fine) const;
  void add_interpolated(const Field<double>& fine, const Field<double>& coarse) const;

 private:
  std::array<Table<Taps<4>>, 3> down_;
  std::array<Table<Taps<2>>, 3> up_;
};

}  // namespace halocart::detail
