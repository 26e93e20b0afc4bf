#pragma once

// Adds up a reduction's terms on a GPU.

#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "stencil/totals.hpp"

namespace halocart::detail {

/// As Totals, for terms in device memory. Threads add to the results with integer atomics, whose
/// order cannot matter, and only the results go to the host.
class DeviceTotals {
 public:
  void reset(std::span<const Argument> arguments, const Index3& extents);
  /// It does not wait for its kernel.
  void add(std::size_t n, const void* terms, const Box& box) const;
  /// `totals` was reset with the same arguments.
  void add_to(Totals& totals) const;

 private:
  /// The words of one reduction: by copy, then by entry of a kept axis.
  struct Place {
    Index start;
    Index copies;  ///< so that fewer threads meet at one word
    Index entries;
    Index words;
  };

  std::span<const Argument> arguments_;
  std::vector<Place> places_;
  Index words_ = 0;
  SharedBuffer results_;
};

}  // namespace halocart::detail
