#pragma once

// Fetches the rows that a loop will need next, while it computes.

#include <algorithm>
#include <span>

#include <halocart/detail/base/build.hpp>
#include <halocart/detail/stencil/sweep.hpp>

namespace halocart::detail {

/// Asks for some rows in memory in even portions, since a core can wait for only a few lines at
/// once.
class Prefetcher {
 public:
  Prefetcher(std::span<const Prefetch> rows, Index steps) : rows_(rows) {
    for (const Prefetch& some : rows) portion_ += some.rows * some.lines;
    if (portion_ > 0) portion_ = (portion_ + steps - 1) / steps;
  }

  void step() {
    for (Index left = portion_; left > 0 && !rows_.empty();) {
      const Prefetch& some = rows_.front();
      const Index count = row_ < some.rows ? std::min(left, some.lines - line_) : 0;
      for (Index n = line_; n < line_ + count; ++n)
        __builtin_prefetch(some.first + row_ * some.row_bytes + n * cache_line, 0, 2);
      left -= count;
      line_ += count;
      if (line_ == some.lines) {
        line_ = 0;
        ++row_;
      }
      if (row_ >= some.rows) {
        row_ = 0;
        rows_ = rows_.subspan(1);
      }
    }
  }

 private:
  std::span<const Prefetch> rows_;
  Index portion_ = 0;
  Index row_ = 0;
  Index line_ = 0;
};

}  // namespace halocart::detail
