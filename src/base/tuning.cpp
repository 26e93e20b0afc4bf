#include "base/tuning.hpp"

#include <bit>
#include <charconv>
#include <cstdlib>

#include "base/text.hpp"

namespace halocart::detail {
namespace {

/// Whole numbers between commas, from `lowest` to `highest`. Nothing for an unset or empty
/// variable.
template <std::size_t Count>
std::optional<std::array<Index, Count>> numbers_in(const char* variable, const char* form,
                                                   Index lowest, Index highest) {
  const char* const value = std::getenv(variable);
  if (value == nullptr || *value == '\0') return std::nullopt;
  const char* const end = value + std::string_view(value).size();
  std::array<Index, Count> numbers{};
  const char* next = value;
  for (std::size_t n = 0; n < Count; ++n) {
    const auto [stop, error] = std::from_chars(next, end, numbers[n]);
    if (error != std::errc() || *stop != (n + 1 < Count ? ',' : '\0') || numbers[n] < lowest ||
        numbers[n] > highest) {
      fail("the environment variable ", variable, " must be ", form, ", but is '", value, "'");
    }
    next = stop + 1;
  }
  return numbers;
}

std::optional<bool> switch_in(const char* variable) {
  const auto number = numbers_in<1>(variable, "0 or 1", 0, 1);
  return number ? std::optional(number->front() == 1) : std::nullopt;
}

Tuning from_environment() {
  Tuning chosen;
  chosen.check = switch_in("HALOCART_CHECK").value_or(false);
  chosen.tune = switch_in("HALOCART_TUNE").value_or(true);
  chosen.explain = switch_in("HALOCART_EXPLAIN").value_or(false);
  chosen.emulate_device = switch_in("HALOCART_EMULATE_DEVICE").value_or(false);
#ifndef HALOCART_DEVICE_PATHS
  if (chosen.emulate_device)
    fail("HALOCART_EMULATE_DEVICE=1 needs a CPU build with the option HALOCART_DEVICE_PATHS");
#endif
  chosen.gpu_aware_mpi = switch_in("HALOCART_GPU_AWARE_MPI");
  if (const auto block =
          numbers_in<2>("HALOCART_GPU_BLOCK", "two numbers from 1 to 256, as in 64,8", 1, 256))
    chosen.gpu_block = BrickShape{block->front(), block->back()};
  if (const auto rows = numbers_in<1>("HALOCART_TILE_ROWS", "0 to 100000", 0, 100'000))
    chosen.tile_rows = rows->front();
  chosen.time_tile =
      numbers_in<3>("HALOCART_TIME_TILE", "STEPS,ROWS,PLANES, as in 4,0,0", 0, 100'000)
          .value_or(chosen.time_tile);
  chosen.time_tile[0] = std::min(chosen.time_tile[0], deepest_time_tile);
  return chosen;
}

}  // namespace

const Tuning& tuning() {
  static const Tuning chosen = from_environment();
  return chosen;
}

}  // namespace halocart::detail
