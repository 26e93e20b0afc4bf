#pragma once

// A step that goes before the package's calls which wait for all ranks. It finds a rank that has
// left the call out, or passes other numbers, where the call itself would hang or show the split.

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>
#include <thread>

#include "grid/grid_state.hpp"

namespace halocart::python {

/// It must end before it is destroyed.
class Meeting {
 public:
  Meeting(const Grid& grid, std::string_view call, std::uint64_t arguments, bool condition) {
    const std::uint64_t name = detail::checksum_of(call);
    const std::uint64_t rank = condition ? grid.rank() : nobody;
    least_ = {rank, name, ~name, arguments, ~arguments};
    MPI_Iallreduce(MPI_IN_PLACE, least_.data(), static_cast<int>(least_.size()), MPI_INT64_T,
                   MPI_MIN, detail::state_of(grid).graph, &request_);
  }
  Meeting(const Meeting&) = delete;
  Meeting& operator=(const Meeting&) = delete;
  ~Meeting() = default;

  /// In a long wait it sleeps, and so leaves the cores to a compiler that another rank has started.
  bool has_ended() {
    using namespace std::chrono_literals;
    int ended = 0;
    MPI_Test(&request_, &ended, MPI_STATUS_IGNORE);
    if (ended == 0 && std::chrono::steady_clock::now() - start_ > 50ms)
      std::this_thread::sleep_for(1ms);
    return ended != 0;
  }

  [[nodiscard]] bool same_call() const { return least_[1] == ~least_[2]; }
  [[nodiscard]] bool same_arguments() const { return least_[3] == ~least_[4]; }
  /// The lowest rank on which the condition holds.
  [[nodiscard]] std::optional<int> first() const {
    return least_[0] != nobody ? std::optional(static_cast<int>(least_[0])) : std::nullopt;
  }

 private:
  static constexpr std::uint64_t nobody = INT64_MAX;

  std::array<std::uint64_t, 5> least_{};
  MPI_Request request_ = MPI_REQUEST_NULL;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace halocart::python
