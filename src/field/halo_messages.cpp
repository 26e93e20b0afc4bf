#include "field/halo_messages.hpp"

#include <limits>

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

HaloMessages::HaloMessages(GridState& grid, LaunchTables& tables)
    : grid_(grid), copies_(tables), outgoing_(place_for_mpi()), incoming_(place_for_mpi()) {}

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
  try {
    outgoing_.reserve("halocart outgoing halos", outgoing_bytes);
    incoming_.reserve("halocart incoming halos", incoming_bytes);
  } catch (const Error& error) {
    abort_job(error.what());
  }

  const auto pack = [&](const FieldState& field, const Box& box, Index offset) {
    copies_.add({outgoing_.data() + offset, dense_strides(box.extents()), field.address(box.lower),
                 field.layout.strides, box.extents(), field.options.components, field.value_bytes});
  };
  walk(true, pack, nothing);
  for (const auto& [field, routes] : with_copies ? parts : std::span<const HaloPart>()) {
    const Strides& strides = field->layout.strides;
    for (const Routes::Copy& copy : routes->copies) {
      copies_.add({field->address(copy.ghosts.lower), strides, field->address(copy.source), strides,
                   copy.ghosts.extents(), field->options.components, field->value_bytes});
    }
  }
  copies_.launch("halocart pack");
  if (outgoing_bytes + incoming_bytes == 0) return;

  // The one fence of an exchange. Besides the packing, it ends the last exchange's unpacking, which
  // reads what is about to be overwritten.
  wait_for_device();
  walk(false, nothing, [&](int neighbour, Index offset, Index bytes) {
    MPI_Irecv(incoming_.data() + offset, words_in(bytes), MPI_UINT64_T, neighbour, halo_tag,
              grid_.graph, &requests_.emplace_back());
  });
  walk(true, nothing, [&](int neighbour, Index offset, Index bytes) {
    MPI_Isend(outgoing_.data() + offset, words_in(bytes), MPI_UINT64_T, neighbour, halo_tag,
              grid_.graph, &requests_.emplace_back());
  });
}

void HaloMessages::poll() {
  int done = 0;
  MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE);
  if (done != 0) requests_.clear();
}

void HaloMessages::receive(FunctionRef<void(FieldState&, const Box&, const std::byte*)> use) {
  for (MPI_Request& request : requests_) MPI_Wait(&request, MPI_STATUS_IGNORE);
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
