#pragma once

// Packs, sends and unpacks the messages of one exchange.

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "base/launch_tables.hpp"
#include "field/field_state.hpp"
#include "geometry/routes.hpp"

namespace halocart::detail {

/// Some ghosts of one field.
struct HaloPart {
  FieldState* field;
  const Routes* routes;
  int component = all_components;

  [[nodiscard]] int components() const { return field->components(component).count; }
  [[nodiscard]] Index bytes_of(const Box& box) const {
    return box.count() * components() * field->value_bytes;
  }
  [[nodiscard]] std::byte* address(const Index3& local) const {
    return field->address(local, field->components(component).first);
  }
};

/// Moves halos with one message for each neighbour, whatever the number of fields. It keeps its
/// routes and buffers, so it allocates only at first. Several may be in flight on one grid, if all
/// ranks send them in the same order.
class HaloMessages {
 public:
  enum class Direction : std::uint8_t { to_ghosts, from_ghosts };

  explicit HaloMessages(GridState& grid);

  const Routes& routes(Location location, const Layers& ghosts);

  /// Counts a collective call that may exchange halos. Its messages carry that count, so a rank
  /// notices when a neighbour has left out an exchange that it makes itself.
  void begin_call();

  /// Begins an exchange, and returns whether it has messages. `parts` must last until its end.
  bool prepare(std::span<const HaloPart> parts, Direction direction);
  /// Packs and sends. Toward ghosts it also makes the copies within the block, and after those it
  /// calls `local`. On a device the messages leave only in `receive`, so that the main stream can
  /// be given work first.
  void send(FunctionRef<void()> local);
  /// Makes a device's messages leave now.
  void post_unsent();
  /// Lets MPI move the messages on.
  void poll();
  /// Waits, then calls `use` with each box that arrived, and its values without gaps.
  void receive(FunctionRef<void(const HaloPart&, const Box&, const std::byte*)> use);
  /// Waits, puts what arrived in its place, and calls `then`. On a device both go into the side
  /// stream, which the main one then follows.
  void receive_ghosts(FunctionRef<void()> then);

  /// All of an exchange toward ghosts.
  void fetch(std::span<const HaloPart> parts);

 private:
  struct KnownRoutes {
    Location location;
    Layers ghosts;
    Routes routes;
  };

  /// Calls `visit(part, box, offset)` in the order of the buffer, and `message(neighbour, offset,
  /// bytes)` after each neighbour that has any. Returns the bytes of the buffer.
  template <class Visit, class Message>
  Index walk(bool outgoing, const Visit& visit, const Message& message) const;

  void copy_within_block() const;
  void pack();
  void post();
  void require_expected(const MPI_Status& status, std::size_t request) const;

  GridState& grid_;
  std::deque<KnownRoutes> known_;
  std::span<const HaloPart> parts_;
  Direction direction_ = Direction::to_ghosts;
  bool has_messages_ = false;
  Copies copies_;
  /// Kernels use both where they are, also in pinned host memory.
  Buffer outgoing_;
  Buffer incoming_;
  std::vector<MPI_Request> requests_;  ///< the receives come first
  std::vector<MPI_Status> statuses_;
  std::vector<int> expected_words_;  ///< for each receive
  int tag_ = first_halo_tag;
};

}  // namespace halocart::detail
