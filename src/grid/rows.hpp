#pragma once

// Records on the host, such as particles, and their way from rank to rank.

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "grid/grid_state.hpp"

namespace halocart::detail {

/// A row has some numbers. The first may be the bits of an id, and the next three a position.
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

/// Sends each row to its rank, or drops it for `no_rank`, and returns those that come here. Among
/// all ranks, they come in the order of their senders, and as each sent them. Before that,
/// `approve` is told their number, and may throw Error on all ranks. Collective.
Rows trade(const GridState& grid, const Rows& rows, std::span<const int> ranks, Partners partners,
           FunctionRef<void(Index arriving)> approve);

}  // namespace halocart::detail
