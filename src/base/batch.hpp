#pragma once

// Many small loops in one launch. On a GPU a launch takes longer than a face of a block does.

#include <cstring>

#include <halocart/detail/base/device_launch.hpp>

#include "base/boxes.hpp"
#include "base/launch_tables.hpp"

namespace halocart::detail {

/// Collects loops `function(i, j, k)` that do not depend on each other. Tables are told apart by
/// their bytes, so a Function should have no padding.
template <class Function>
class Batch {
 public:
  explicit Batch(LaunchTables& tables) : tables_(tables) {}

  void add(const Box& box, const Function& function) {
    // In pieces whose points 32 bits can count.
    const Pieces pieces = Pieces::of_at_most(box, Index{1} << 31U);
    for (Index n = 0; n < pieces.count(); ++n) {
      const Box piece = pieces[n];
      const Loop loop{function,       tables_.pending_threads, piece.count(),   piece.lower[0],
                      piece.lower[1], piece.lower[2],          piece.extent(0), piece.extent(1)};
      const std::size_t end = tables_.pending.size();
      tables_.pending.resize(end + sizeof(Loop));
      std::memcpy(&tables_.pending[end], &loop, sizeof(Loop));
      // All threads of a block then read the same entry.
      tables_.pending_threads += round_up(loop.count, block_threads);
    }
  }

  /// Starts the loops collected so far, and does not wait for them.
  void launch(std::string_view label) {
    const Index threads = tables_.pending_threads;
    const auto count = static_cast<int>(tables_.pending.size() / sizeof(Loop));
    if (count > 0)
      launch_threads(label, threads,
                     Thread{reinterpret_cast<const Loop*>(tables_.publish()), count});
  }

  struct Loop {
    Function function;
    Index first_thread, count, i0, j0, k0, nx, ny;
  };

  struct Thread {
    const Loop* loops;
    int count;

    KOKKOS_INLINE_FUNCTION void operator()(Index thread) const {
      int found = 0;
      for (int end = count; end - found > 1;) {
        const int middle = (found + end) / 2;
        (loops[middle].first_thread <= thread ? found : end) = middle;
      }
      const Loop& loop = loops[found];
      if (thread - loop.first_thread >= loop.count) return;
      const auto n = static_cast<std::uint32_t>(thread - loop.first_thread);
      const auto nx = static_cast<std::uint32_t>(loop.nx);
      const auto ny = static_cast<std::uint32_t>(loop.ny);
      loop.function(loop.i0 + n % nx, loop.j0 + n / nx % ny, loop.k0 + n / nx / ny);
    }
  };

 private:
  LaunchTables& tables_;
};

}  // namespace halocart::detail
