#pragma once

// Decides which ghosts an exchange must fetch, and when the walls are filled.

#include <memory>
#include <vector>

#include <halocart/geometry/shape.hpp>

#include "field/halo_messages.hpp"
#include "field/walls.hpp"
#include "geometry/near_routes.hpp"

namespace halocart::detail {

/// What one exchange needs while it is under way.
struct HaloWorkspace {
  struct StaleWalls {
    FieldState* field;
    Reach reach;
  };
  struct Release {
    void operator()(HaloWorkspace* work) const { work->in_use = false; }
  };
  using Loan = std::unique_ptr<HaloWorkspace, Release>;

  /// One that no other exchange is using, ready for a new collective call. The grid keeps it, with
  /// its buffers, for later ones.
  static Loan borrow(GridState& grid);
  explicit HaloWorkspace(GridState& grid) : messages(grid) {}

  HaloMessages messages;
  std::vector<HaloPart> parts;
  std::vector<StaleWalls> walls;
  std::vector<WallRegion> regions;  ///< of those, to be filled at once
  bool in_use = false;
};

/// Makes stale ghosts fresh, for several fields at once: `need...`, `start`, work on the interior,
/// `finish`. Collective. Nothing may throw from the first `need` to `finish`. Updates of different
/// fields may overlap.
class HaloUpdate {
 public:
  explicit HaloUpdate(GridState& grid);

  /// The ghosts within `reach`, those beyond walls too. With `shapes`, each component needs only
  /// those that its own shape reaches.
  void need(FieldState& field, const Reach& reach, std::span<const Shape> shapes = {});
  /// Only the ghosts that are copies of stored values.
  void need_copies(FieldState& field, const Reach& reach, std::span<const Shape> shapes = {});
  /// Only those of the copies that lie near some points. They do not count as fresh afterwards.
  void need_copies(FieldState& field, const Reach& reach, NearRoutes& near);

  /// Afterwards every ghost is fresh that does not depend on another rank.
  void start();
  /// How many layers on each side of the block read ghosts that have yet to arrive.
  [[nodiscard]] const Widths& waiting() const { return waiting_; }
  void poll();
  /// After `start`, lets any other call on the grid come before `finish`.
  void set_aside();
  /// Instead of `finish`: waits for the messages, and drops them.
  void abandon();
  /// On a device, what `rim` launches follows the ghosts, beside the work since `start`.
  void finish(FunctionRef<void()> rim);
  void finish() {
    finish([] {});
  }

 private:
  /// `fresh` is what that component, or all, have so far.
  void add_part(FieldState& field, int component, Coverage& fresh, const Reach& wanted);
  void fill_local_walls();
  void fill_walls_by_neighbours();

  GridState& grid_;
  HaloWorkspace::Loan work_;
  Widths waiting_{};
  bool pending_ = false;
  bool aside_ = false;
};

/// With HALOCART_CHECK=1, throws Error where ghosts that count as fresh differ from their owners'
/// values. Collective.
void check_ghosts(FieldState& field);

}  // namespace halocart::detail
