#pragma once

#include <vector>

#include "base/buffer.hpp"
#include "solver/aggregation.hpp"

namespace halocart::detail {

/// Carries some numbers of an array to other ranks, and back. On a device they pass through the
/// host. It waits only for the ranks that it trades with.
class Courier {
 public:
  /// `sent` has places in the array, sorted by the ranks that get them. `sources` has the rank of
  /// each number that arrives, sorted too.
  void plan(const GridState& grid, const std::vector<NodeAt>& sent,
            const std::vector<int>& sources);

  /// Fills `arrived`, and copies that to `copy` unless it is null.
  void fetch(const double* array, double* copy = nullptr);
  /// Adds what the other ranks have put into their `arrived` to the places that it came from.
  void add_back(double* array);

  [[nodiscard]] double* arrived() const { return arrived_.numbers.device<double>(); }

 private:
  struct Side {
    void add(int rank);

    std::vector<std::pair<int, int>> partners;  ///< ranks, and their counts
    Index count = 0;
    SharedBuffer numbers;
  };

  void carry(const Side& from, const Side& to);

  MPI_Comm comm_ = MPI_COMM_NULL;
  Table<std::int32_t> places_;
  Side packed_, arrived_;
  std::vector<MPI_Request> requests_;
};

}  // namespace halocart::detail
