#include "field/halo_messages.hpp"

#include <limits>

#include <halocart/detail/base/for_each_part.hpp>

#include "base/boxes.hpp"
#include "runtime/device.hpp"

namespace halocart::detail {
namespace {

constexpr auto nothing = [](const auto&...) {};

/// Messages count 8-byte words, and so reach 16 GiB without MPI 4's large counts.
int words_in(Index bytes) {
  if (bytes / 8 > std::numeric_limits<int>::max()) {
    abort_job("a halo message would exceed 16 GiB; use more ranks");
  }
  return static_cast<int>(bytes / 8);
}

Buffer::Place place_for_mpi(const GridState& grid) {
  return fields_on_device() && !sends_directly(size_of(grid.node)) ? Buffer::Place::pinned_host
                                                                   : Buffer::Place::device;
}

/// A grid's messages that are packed, but that MPI has yet to be given.
struct Unsent {
  HaloMessages* messages = nullptr;
};

}  // namespace

HaloMessages::HaloMessages(GridState& grid)
    : grid_(grid),
      copies_(grid.workspace<LaunchTables>()),
      outgoing_(place_for_mpi(grid)),
      incoming_(place_for_mpi(grid)) {}

const Routes& HaloMessages::routes(Location location, const Layers& ghosts) {
  for (const KnownRoutes& known : known_) {
    if (known.location == location && known.ghosts == ghosts) return known.routes;
  }
  known_.push_back({location, ghosts, make_routes(grid_.geometry, grid_.part, location, ghosts)});
  return known_.back().routes;
}

template <class Visit, class Message>
Index HaloMessages::walk(bool outgoing, const Visit& visit, const Message& message) const {
  const bool values = outgoing == (direction_ == Direction::to_ghosts);
  Index offset = 0;
  for (std::size_t n = 0; n < grid_.neighbours.size(); ++n) {
    const Index start = offset;
    for (const HaloPart& part : parts_) {
      const Routes::Neighbour& route = part.routes->neighbours[n];
      for (const Box& box : values ? route.sends : route.receives) {
        offset = round_up(offset, part.field->value_bytes);
        visit(part, box, offset);
        offset += part.bytes_of(box);
      }
    }
    if (offset > start) message(grid_.neighbours[n], start, round_up(offset - start, 8));
    offset = round_up(offset, 16);
  }
  return offset;
}

bool HaloMessages::prepare(std::span<const HaloPart> parts, Direction direction) {
  // Messages are matched by their order.
  if (HaloMessages* earlier = grid_.workspace<Unsent>().messages) earlier->post();
  parts_ = parts;
  direction_ = direction;
  const Index outgoing_bytes = walk(true, nothing, nothing);
  const Index incoming_bytes = walk(false, nothing, nothing);
  or_abort([&] {
    outgoing_.reserve("halocart outgoing halos", outgoing_bytes);
    incoming_.reserve("halocart incoming halos", incoming_bytes);
  });
  has_messages_ = outgoing_bytes + incoming_bytes > 0;
  return has_messages_;
}

void HaloMessages::send(FunctionRef<void()> local) {
  // A host does its local work while the messages travel. A device does it before the streams fork,
  // since both need it.
  if (has_messages_ && !fields_on_device()) {
    pack();
    post();
  }
  if (direction_ == Direction::to_ghosts) copy_within_block();
  local();
  if (has_messages_ && fields_on_device()) {
    fork_streams();
    pack();
    grid_.workspace<Unsent>().messages = this;
  }
}

void HaloMessages::fetch(std::span<const HaloPart> parts) {
  prepare(parts, Direction::to_ghosts);
  send(nothing);
  receive_ghosts(nothing);
}

void HaloMessages::pack() {
  const OnSideStream side;
  const auto add = [&](const HaloPart& part, const Box& box, Index offset) {
    copies_.add({outgoing_.data() + offset, dense_strides(box.extents()), part.address(box.lower),
                 part.field->layout.strides, box.extents(), part.components(),
                 part.field->value_bytes});
  };
  walk(true, add, nothing);
  copies_.launch("halocart pack");
}

void HaloMessages::copy_within_block() const {
  for (const HaloPart& part : parts_) {
    const FieldState& field = *part.field;
    const Strides& strides = field.layout.strides;
    const auto copy_of = [&](const Routes::Copy& copy, const Box& ghosts) {
      const Index shift = offset_of(relative_to(ghosts.lower, copy.ghosts.lower), strides);
      return StridedCopy{part.address(ghosts.lower),
                         strides,
                         part.address(copy.source) + shift * field.value_bytes,
                         strides,
                         ghosts.extents(),
                         part.components(),
                         field.value_bytes};
    };
    const std::vector<Routes::Copy>& copies = part.routes->copies;
    for (std::size_t n = 0; n < copies.size(); ++n) {
      const auto rows_of = [&](std::size_t m) { return with_range(copies[m].ghosts, 0, 0, 1); };
      if (fields_on_device() || n + 1 == copies.size() || rows_of(n) != rows_of(n + 1)) {
        copies_.add(copy_of(copies[n], copies[n].ghosts));
        continue;
      }
      // The two ends of the same rows use the same cache lines, so they take turns.
      for_each_part("halocart copy", rows_of(n), [&](const Box& rows) {
        const Pieces pieces = Pieces::of_at_most(rows, 128);
        for (Index piece = 0; piece < pieces.count(); ++piece) {
          for (const Routes::Copy& end : std::span(copies).subspan(n, 2)) {
            copy_on_this_thread(copy_of(
                end, with_range(pieces[piece], 0, end.ghosts.lower[0], end.ghosts.upper[0])));
          }
        }
      });
      ++n;
    }
  }
  copies_.launch("halocart periodic ghosts");
}

void HaloMessages::post() {
  grid_.workspace<Unsent>().messages = nullptr;
  {
    const OnSideStream side;
    wait_for_device(Wait::send);
  }
  expected_words_.clear();
  walk(false, nothing, [&](int neighbour, Index offset, Index bytes) {
    expected_words_.push_back(words_in(bytes));
    MPI_Irecv(incoming_.data() + offset, words_in(bytes), MPI_UINT64_T, neighbour, MPI_ANY_TAG,
              grid_.graph, &requests_.emplace_back());
  });
  walk(true, nothing, [&](int neighbour, Index offset, Index bytes) {
    MPI_Isend(outgoing_.data() + offset, words_in(bytes), MPI_UINT64_T, neighbour, tag_,
              grid_.graph, &requests_.emplace_back());
  });
}

void HaloMessages::post_unsent() {
  if (grid_.workspace<Unsent>().messages == this) post();
}

void HaloMessages::begin_call() {
  struct Calls {
    std::int64_t count = 0;
  };
  constexpr int tags = 32'000;  // every MPI has those up to 32767
  tag_ = first_halo_tag + static_cast<int>(++grid_.workspace<Calls>().count % tags);
}

void HaloMessages::require_expected(const MPI_Status& status, std::size_t request) const {
  if (request >= expected_words_.size()) return;
  int words = 0;
  MPI_Get_count(&status, MPI_UINT64_T, &words);
  if (status.MPI_TAG == tag_ && words == expected_words_[request]) return;
  abort_job(text("its halo exchange is out of step with that of rank ", status.MPI_SOURCE,
                 "; all ranks must make the same collective calls, modify() and fill() among them. "
                 "Run with HALOCART_CHECK=1 to find the call"));
}

void HaloMessages::poll() {
  if (requests_.empty()) return;
  int done = 0;
  statuses_.resize(requests_.size());
  MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, statuses_.data());
  if (done == 0) return;
  for (std::size_t n = 0; n < requests_.size(); ++n) require_expected(statuses_[n], n);
  requests_.clear();
}

void HaloMessages::receive(FunctionRef<void(const HaloPart&, const Box&, const std::byte*)> use) {
  post_unsent();
  for (std::size_t n = 0; n < requests_.size(); ++n) {
    MPI_Status status;
    MPI_Wait(&requests_[n], &status);
    require_expected(status, n);
  }
  requests_.clear();

  walk(
      false,
      [&](const HaloPart& part, const Box& box, Index offset) {
        use(part, box, incoming_.data() + offset);
      },
      nothing);
}

void HaloMessages::receive_ghosts(FunctionRef<void()> then) {
  if (!has_messages_) return then();
  receive([&](const HaloPart& part, const Box& box, const std::byte* values) {
    copies_.add({part.address(box.lower), part.field->layout.strides, values,
                 dense_strides(box.extents()), box.extents(), part.components(),
                 part.field->value_bytes});
  });
  {
    const OnSideStream side;
    copies_.launch("halocart unpack");
    then();
  }
  join_streams();
}

}  // namespace halocart::detail
