#include "field/spread_array.hpp"

#include <deque>
#include <new>

#include "base/boxes.hpp"
#include "grid/grid_state.hpp"

namespace halocart::detail {
namespace {

/// Copies `box` of one array to where it lies in the other after a shift along `axis`.
void copy_shifted(DenseArray& to, const DenseArray& from, const Box& box, int axis, Index shift) {
  Index3 corner = box.lower;
  corner[axis] += shift;
  copy_on_host({&to.values[to.place_of(corner)], to.strides, &from.values[from.place_of(box.lower)],
                from.strides, box.extents(), from.scalars, sizeof(double)});
}

/// Calls `visit(part, shift)` for each part of `held` that lies in `wanted` after a shift by some
/// periods.
void for_each_image(const Box& held, const Box& wanted, int axis, Index period,
                    FunctionRef<void(const Box&, Index)> visit) {
  const Index lower = wanted.lower[axis];
  for (Index shift = lower - wrap(lower, period); shift < wanted.upper[axis]; shift += period) {
    const Box part =
        intersect(held, with_range(wanted, axis, lower - shift, wanted.upper[axis] - shift));
    if (!part.empty()) visit(part, shift);
  }
}

}  // namespace

Index DenseArray::place_of(const Index3& index, int scalar) const {
  return offset_of(relative_to(index, box.lower), strides) + scalar * strides[3];
}

SpreadArray::SpreadArray(MPI_Comm comm, Split split, int scalars)
    : comm_(comm), split_(std::move(split)) {
  agree(comm, [&] {
    try {
      own = DenseArray(block_of(rank_in(comm)), scalars);
    } catch (const std::bad_alloc&) {
      fail("there is no memory to resample a field; use more nodes");
    }
  });
}

DenseArray SpreadArray::fetch(FunctionRef<Box(int rank)> wanted, int axis) const {
  const int self = rank_in(comm_);
  const Index period = split_.cuts(axis).back();
  DenseArray result(wanted(self), own.scalars);
  std::deque<DenseArray> outgoing;
  std::deque<std::pair<DenseArray, Index>> incoming;
  std::vector<MPI_Request> requests;
  for_each_image(own.box, result.box, axis, period, [&](const Box& part, Index shift) {
    copy_shifted(result, own, part, axis, shift);
  });
  for (int rank = 0; rank < size_of(comm_); ++rank) {
    if (rank == self) continue;
    for_each_image(block_of(rank), result.box, axis, period, [&](const Box& part, Index shift) {
      std::vector<double>& values =
          incoming.emplace_back(DenseArray(part, own.scalars), shift).first.values;
      MPI_Irecv(values.data(), static_cast<int>(values.size()), MPI_DOUBLE, rank, move_tag, comm_,
                &requests.emplace_back());
    });
    for_each_image(own.box, wanted(rank), axis, period, [&](const Box& part, Index /*shift*/) {
      DenseArray& message = outgoing.emplace_back(part, own.scalars);
      copy_shifted(message, own, part, axis, 0);
      MPI_Isend(message.values.data(), static_cast<int>(message.values.size()), MPI_DOUBLE, rank,
                move_tag, comm_, &requests.emplace_back());
    });
  }
  for (MPI_Request& request : requests) MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (const auto& [message, shift] : incoming)
    copy_shifted(result, message, message.box, axis, shift);
  return result;
}

}  // namespace halocart::detail
