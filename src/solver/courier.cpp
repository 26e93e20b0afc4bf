#include "solver/courier.hpp"

#include <halocart/detail/base/for_each_point.hpp>

#include "base/strided.hpp"

namespace halocart::detail {

void Courier::Side::add(int rank) {
  if (partners.empty() || partners.back().first != rank) partners.emplace_back(rank, 0);
  ++partners.back().second;
  ++count;
}

void Courier::plan(const GridState& grid, const std::vector<NodeAt>& sent,
                   const std::vector<int>& sources) {
  comm_ = grid.graph;
  for (const auto& [rank, place] : sent) {
    packed_.add(rank);
    places_.values.push_back(place);
  }
  for (const int rank : sources) arrived_.add(rank);
  places_.publish();
  for (Side* side : {&packed_, &arrived_})
    side->numbers.reserve("halocart solver messages", 8 * side->count);
}

void Courier::carry(const Side& from, const Side& to) {
  const auto post = [&](auto call, const Side& side) {
    auto* numbers = side.numbers.host<double>();
    for (const auto& [rank, count] : side.partners)
      call(std::exchange(numbers, numbers + count), count, MPI_DOUBLE, rank, move_tag, comm_,
           &requests_.emplace_back());
  };
  requests_.clear();
  from.numbers.to_host(8 * from.count);
  post(MPI_Irecv, to);
  post(MPI_Isend, from);
  for (MPI_Request& request : requests_) MPI_Wait(&request, MPI_STATUS_IGNORE);
  to.numbers.to_device(8 * to.count);
}

void Courier::fetch(const double* array, double* copy) {
  const std::int32_t* places = places_.device();
  auto* packed = packed_.numbers.device<double>();
  for_each_point(
      "halocart solver pack", {{}, {packed_.count, 1, 1}},
      KOKKOS_LAMBDA(Index n, Index, Index) { packed[n] = array[places[n]]; });
  carry(packed_, arrived_);
  if (copy != nullptr && arrived_.count > 0)
    copy_on_device({copy, {1}, arrived(), {1}, {arrived_.count, 1, 1}, 1, 8});
}

void Courier::add_back(double* array) {
  carry(arrived_, packed_);
  const std::int32_t* places = places_.device();
  const auto* packed = packed_.numbers.device<double>();
  for_each_point(
      "halocart solver unpack", {{}, {packed_.count, 1, 1}},
      KOKKOS_LAMBDA(Index n, Index, Index) { array[places[n]] += packed[n]; });
}

}  // namespace halocart::detail
