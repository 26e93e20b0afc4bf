#pragma once

// Particles on the host, and their way from rank to rank.

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "grid/grid_state.hpp"

namespace halocart::detail {

/// A row has the bits of an id, and then up to all other columns of that particle.
struct Rows {
  explicit Rows(Index columns, Index count = 0) : width(columns), numbers(columns * count) {}

  [[nodiscard]] Index count() const { return std::ssize(numbers) / width; }
  [[nodiscard]] double* operator[](Index n) { return numbers.data() + n * width; }
  [[nodiscard]] const double* operator[](Index n) const { return numbers.data() + n * width; }
  [[nodiscard]] std::int64_t id(Index n) const {
    return std::bit_cast<std::int64_t>(numbers[n * width]);
  }
  void set_id(Index n, std::int64_t id) { numbers[n * width] = std::bit_cast<double>(id); }
  [[nodiscard]] Point position(Index n) const {
    return {(*this)[n][1], (*this)[n][2], (*this)[n][3]};
  }

  void sort_by_id();

  Index width;
  std::vector<double> numbers;
};

inline constexpr int no_rank = -1;

enum class Partners : std::uint8_t { neighbours, all_ranks };

/// Sends each row to its rank, or drops it for `no_rank`, and returns those that come here. Before
/// that, `approve` is told their number, and may throw Error on all ranks. Collective.
Rows trade(const GridState& grid, const Rows& rows, std::span<const int> ranks, Partners partners,
           FunctionRef<void(Index arriving)> approve);

/// Trades the rows so that each rank has an even share, and the ids rise from rank to rank. All ids
/// are below `bound`. Collective.
Rows in_order_of_ids(const GridState& grid, Rows rows, Index total, std::int64_t bound);

/// Throws Error on all ranks unless each node has so many more bytes for each of its ranks.
/// Collective.
void require_memory(const GridState& grid, Index bytes, std::string_view what);

}  // namespace halocart::detail
