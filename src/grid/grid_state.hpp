#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <halocart/detail/base/build.hpp>
#include <halocart/grid/grid.hpp>

#include "base/buffer.hpp"
#include "base/checksum.hpp"
#include "base/text.hpp"
#include "geometry/geometry.hpp"
#include "runtime/agreement.hpp"
#include "runtime/communicator.hpp"

namespace halocart::detail {

/// Sizes at which the code changes its path. They are the same on all ranks. Tests lower
/// them, to take every path on small grids.
struct Thresholds {
  /// Large transfers (files, gathers, copies to a device) go in pieces of this many bytes.
  Index piece_bytes = Index{16} << 20U;
  /// A stencil whose fields have more bytes than this on a rank expects them to come from memory.
  Index cache_bytes = 0;
  /// What one thread's time tile may keep in the cache.
  Index tile_bytes = 0;
  /// A deposit of more particles first counts how many meet in one value.
  Index uncounted_particles = 100'000'000;
  int most_threads = 1;
  bool tunes = true;  ///< whether plans are measured
  /// The rounds in a pass, and a time tile's rows and planes; 0 leaves one to halocart.
  std::array<Index, 3> time_tile{};
};

/// How closely kernels and calls are checked. It is the same on all ranks.
enum class Checking : std::uint8_t {
  samples,     ///< even a kernel's first call is guarded in a few rows only, to test the fast loops
  usual,       ///< see KernelChecks
  everything,  ///< HALOCART_CHECK=1: every point, and the ranks compare their calls and ghosts
};

/// A use of a FieldState or a ProbeState.
struct Usage {
  const void* state;
  bool changes;
};

/// Halos take the tags from `first_halo_tag` up.
enum Tag : std::uint8_t { move_tag = 1, first_halo_tag };

struct GridState {
  /// `ordered` has its ranks in the order of the split.
  GridState(MPI_Comm ordered, Geometry shape);

  Geometry geometry;
  int rank;
  Parts part;
  std::vector<int> neighbours;
  Communicator cartesian;  ///< the user's
  /// halocart's own: the same ranks, with each distinct neighbour as one edge. A Cartesian
  /// communicator lacks the diagonals, and both Open MPI 4.1 and MPICH 4.0 mix up the blocks of a
  /// neighbour collective in which a rank is the neighbour on both sides.
  Communicator graph;
  Communicator node;  ///< the ranks that share memory with this one

  Thresholds thresholds;
  Checking checking = Checking::usual;
  /// The fields and probes of the Programs that are in a callback other than a `call`.
  std::vector<std::span<const Usage>> out_of_round;
  std::int64_t fields_made = 0;
  /// Counts walls being set and handles being swapped, to tell their order.
  std::int64_t events = 0;
  std::int64_t exchanges = 0;  ///< how often ghosts had to be fetched
  std::int64_t passes = 0;     ///< how often stages were run together in time tiles
  double halo_seconds = 0;     ///< spent on ghosts: packing, waiting and walls
  double probe_seconds = 0;    ///< spent on sampling, beside its ghosts

  SharedBuffer staging;  ///< between a device and the user's arrays

  /// The grid's one object of this type, made at first use. In it, code of a higher layer keeps
  /// buffers from step to step.
  template <class Workspace>
  Workspace& workspace() {
    static char key = 0;
    for (const auto& [known, object] : workspaces_) {
      if (known == &key) return *static_cast<Workspace*>(object.get());
    }
    const auto made = std::make_shared<Workspace>();
    workspaces_.emplace_back(&key, made);
    return *made;
  }

  /// Throws Error where a Program's callback, which runs outside its round, makes a call whose
  /// result depends on the round. `name` is the field's, if `use` is of one.
  void require_in_round(std::string_view call, const Usage& use, std::string_view name = {}) const {
    const auto conflicts = [&](const Usage& other) {
      return other.state == use.state && (other.changes || use.changes);
    };
    if (std::ranges::none_of(out_of_round,
                             [&](auto all) { return std::ranges::any_of(all, conflicts); }))
      return;
    fail(call, name.empty() ? "" : text(" on '", name, "'"),
         " in this callback of a Program would act in the wrong round, since the callback runs "
         "before or after a whole window; add a `call` stage for it");
  }

  /// With HALOCART_CHECK=1, throws Error unless all ranks make this call on `subject` with the same
  /// arguments. Otherwise it costs nothing.
  template <class... Arguments>
  void check_call(std::string_view call, std::string_view subject,
                  const Arguments&... arguments) const {
    if (checking == Checking::everything) {
      require_same_call(graph, text(call, "('", subject, "')"), checksum_of(arguments...));
    }
  }

 private:
  std::vector<std::pair<const char*, std::shared_ptr<void>>> workspaces_;
};

/// Grid::adopt, for callers whose messages count from 1.
Grid adopt_grid(MPI_Comm comm, const GridOptions& options, const Box& block, Counting counting);

}  // namespace halocart::detail
