#pragma once

#include <vector>

#include "field/halo_messages.hpp"

namespace halocart::detail {

/// What a grid keeps between exchanges.
struct HaloWorkspace {
  struct StaleWalls {
    FieldState* field;
    Reach reach;
  };

  explicit HaloWorkspace(GridState& grid) : messages(grid, tables) {}
  static HaloWorkspace& of(GridState& grid);

  LaunchTables tables;
  HaloMessages messages;
  std::vector<HaloPart> parts;
  std::vector<StaleWalls> walls;
};

/// Makes stale ghosts fresh, for several fields at once: `need...`, `start`, work on the interior,
/// `finish`. Collective. Nothing may throw from the first `need` to `finish`, and a grid has one
/// update at a time.
class HaloUpdate {
 public:
  explicit HaloUpdate(GridState& grid);

  /// The ghosts within `reach`, those beyond walls too.
  void need(FieldState& field, const Reach& reach);
  /// Only the ghosts that are copies of stored values.
  void need_copies(FieldState& field, const Reach& reach);

  /// Afterwards every ghost is fresh that does not depend on another rank.
  void start();
  /// How many layers on each side of the block read ghosts that have yet to arrive.
  [[nodiscard]] const Widths& waiting() const { return waiting_; }
  void poll();
  void finish();

 private:
  void receive();

  GridState& grid_;
  HaloWorkspace& work_;
  Widths waiting_{};
  bool pending_ = false;
};

/// With HALOCART_CHECK=1, throws Error where ghosts that count as fresh differ from their owners'
/// values. Collective.
void check_ghosts(FieldState& field);

}  // namespace halocart::detail
