#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "field/field_state.hpp"
#include "geometry/routes.hpp"

namespace halocart::detail {

/// Some ghosts of one field.
struct HaloPart {
  FieldState* field;
  const Routes* routes;
};

/// Moves halos with one message for each neighbour, whatever the number of fields. It keeps its
/// routes and buffers, so it allocates only at first.
class HaloMessages {
 public:
  enum class Direction : std::uint8_t { to_ghosts, from_ghosts };

  explicit HaloMessages(GridState& grid) : grid_(grid) {}

  const Routes& routes(Location location, const Layers& ghosts);

  /// Packs and sends. `parts` must last until `receive` has returned.
  void send(std::span<const HaloPart> parts, Direction direction);
  [[nodiscard]] bool in_flight() const { return !requests_.empty(); }
  /// Lets MPI move the messages on.
  void poll();
  /// Waits, then calls `use` with each box that arrived, and its values without gaps.
  void receive(FunctionRef<void(FieldState&, const Box&, const std::byte*)> use);

 private:
  struct KnownRoutes {
    Location location;
    Layers ghosts;
    Routes routes;
  };

  /// Calls `visit(field, box, offset)` in the order of the buffer, and `message(neighbour, offset,
  /// bytes)` after each neighbour that has any. Returns the bytes of the buffer.
  template <class Visit, class Message>
  Index walk(bool outgoing, const Visit& visit, const Message& message) const;

  GridState& grid_;
  std::deque<KnownRoutes> known_;
  std::span<const HaloPart> parts_;
  Direction direction_ = Direction::to_ghosts;
  SharedBuffer outgoing_;
  SharedBuffer incoming_;
  Index incoming_bytes_ = 0;
  std::vector<MPI_Request> requests_;
};

}  // namespace halocart::detail
