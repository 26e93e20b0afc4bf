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

Buffer::Place place_for_mpi() {
  return fields_on_device() && !gpu_aware_mpi() ? Buffer::Place::pinned_host
                                                : Buffer::Place::device;
}

}  // namespace

HaloMessages::HaloMessages(GridState& grid)
    : grid_(grid),
      copies_(grid.workspace<LaunchTables>()),
      outgoing_(place_for_mpi()),
      incoming_(place_for_mpi()) {}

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
        visit(*part.field, box, offset);
        offset += round_up(box.count() * part.field->point_bytes(), 16);
      }
    }
    if (offset > start) message(grid_.neighbours[n], start, offset - start);
  }
  return offset;
}

void HaloMessages::send(std::span<const HaloPart> parts, Direction direction, bool with_copies) {
  parts_ = parts;
  direction_ = direction;
  const Index outgoing_bytes = walk(true, nothing, nothing);
  const Index incoming_bytes = walk(false, nothing, nothing);
  or_abort([&] {
    outgoing_.reserve("halocart outgoing halos", outgoing_bytes);
    incoming_.reserve("halocart incoming halos", incoming_bytes);
  });

  const auto pack = [&](const FieldState& field, const Box& box, Index offset) {
    copies_.add({outgoing_.data() + offset, dense_strides(box.extents()), field.address(box.lower),
                 field.layout.strides, box.extents(), field.options.components, field.value_bytes});
  };
  walk(true, pack, nothing);
  // A device copies in the same launch, and a host while the messages travel.
  if (with_copies && fields_on_device()) copy_within_block();
  copies_.launch("halocart pack");
  if (outgoing_bytes + incoming_bytes > 0) post();
  if (with_copies && !fields_on_device()) copy_within_block();
}

void HaloMessages::copy_within_block() const {
  for (const HaloPart& part : parts_) {
    const FieldState& field = *part.field;
    const Strides& strides = field.layout.strides;
    const auto copy_of = [&](const Routes::Copy& copy, const Box& ghosts) {
      const Index shift = offset_of(relative_to(ghosts.lower, copy.ghosts.lower), strides);
      return StridedCopy{field.address(ghosts.lower),
                         strides,
                         field.address(copy.source) + shift * field.value_bytes,
                         strides,
                         ghosts.extents(),
                         field.options.components,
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
}

void HaloMessages::post() {
  // The one fence of an exchange. Besides the packing, it ends the last exchange's unpacking, which
  // reads what is about to be overwritten.
  wait_for_device();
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
  int done = 0;
  statuses_.resize(requests_.size());
  MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, statuses_.data());
  if (done == 0) return;
  for (std::size_t n = 0; n < requests_.size(); ++n) require_expected(statuses_[n], n);
  requests_.clear();
}

void HaloMessages::receive(FunctionRef<void(FieldState&, const Box&, const std::byte*)> use) {
  for (std::size_t n = 0; n < requests_.size(); ++n) {
    MPI_Status status;
    MPI_Wait(&requests_[n], &status);
    require_expected(status, n);
  }
  requests_.clear();

  walk(
      false,
      [&](FieldState& field, const Box& box, Index offset) {
        use(field, box, incoming_.data() + offset);
      },
      nothing);
}

void HaloMessages::receive_ghosts() {
  receive([&](FieldState& field, const Box& box, const std::byte* values) {
    copies_.add({field.address(box.lower), field.layout.strides, values,
                 dense_strides(box.extents()), box.extents(), field.options.components,
                 field.value_bytes});
  });
  // All kernels share one stream, so this cannot overtake one that still reads the old ghosts.
  copies_.launch("halocart unpack");
}

}  // namespace halocart::detail
