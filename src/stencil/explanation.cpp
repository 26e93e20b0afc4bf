#include "stencil/explanation.hpp"

#include <cstdio>
#include <map>

#include <halocart/detail/stencil/streaming.hpp>

#include "base/boxes.hpp"
#include "base/execution.hpp"
#include "base/plain_text.hpp"
#include "base/stopwatch.hpp"
#include "base/strided.hpp"
#include "base/tuning.hpp"
#include "field/field_state.hpp"

namespace halocart::detail {
namespace {

void copy_past_cache(std::byte* to, const std::byte* from, Index bytes) {
  if (fields_on_device()) {
    const Strides dense = dense_strides({bytes / 8, 1, 1});
    return copy_on_device({to, dense, from, dense, {bytes / 8, 1, 1}, 1, 8});
  }
  run_tasks("halocart copy", host_threads(), [&](Index thread) {
    const auto [first, last] = share_of(bytes / cache_line, thread, host_threads());
    for (Index n = first * cache_line; n < last * cache_line; n += cache_line) {
      __builtin_prefetch(from + std::min(n + Index{64} * cache_line, bytes), 0, 2);
      stream<cache_line>(to + n, from + n);
    }
    end_streaming();
  });
}

/// The bytes that a copy reads and writes in a second.
double bandwidth_of_copy(const GridState& grid) {
  const Index bytes =
      fields_on_gpu()
          ? Index{256} << 20U
          : round_up(std::max(4 * grid.thresholds.cache_bytes, Index{32} << 20U), cache_line);
  Buffer both;
  or_abort([&] { both.reserve("halocart timed copy", 2 * bytes); });
  clear_on_device(both.data(), 2 * bytes);
  std::array<double, 9> seconds{};
  for (double& one : seconds) {
    const Stopwatch stopwatch(one, device_clock);
    copy_past_cache(both.data() + bytes, both.data(), bytes);
  }
  std::ranges::sort(seconds);
  return 2 * static_cast<double>(bytes) / seconds[seconds.size() / 2];
}

struct Explanation {
  /// A program may number its labels by the step.
  static constexpr std::size_t most_kernels = 1024;
  using Key = std::pair<std::string, std::uintptr_t>;  ///< the label, and the kernel's code

  Explanation() = default;
  Explanation(const Explanation&) = delete;
  Explanation& operator=(const Explanation&) = delete;
  ~Explanation() {
    if (prints) print();
  }

  void print() const {
    std::vector<const std::pair<const Key, Account>*> rows;
    rows.reserve(accounts.size());
    for (const auto& row : accounts) rows.push_back(&row);
    std::ranges::sort(rows, std::greater(), [](const auto* row) { return row->second.seconds; });
    std::fprintf(stderr, "\nhalocart: the kernels on rank 0, where a copy moves %.1f GB/s\n",
                 copy / 1e9);
    std::fprintf(stderr, "%9s %6s %7s %7s %8s  %s\n", "calls", "time", "lanes", "GB/s", "of copy",
                 "kernel: plan");
    for (const auto* row : rows) {
      const Account& one = row->second;
      const std::string lanes =
          one.lanes <= 0 ? "?" : (one.lanes == 1 ? "SCALAR" : text(one.lanes));
      std::fprintf(stderr, "%9s %5.1f%% %7s ", text(one.calls).c_str(),
                   100 * one.seconds / (end - start), lanes.c_str());
      const double speed = one.bytes / one.fast_seconds;
      one.bytes > 0 ? std::fprintf(stderr, "%7.1f %7.0f%%", speed / 1e9, 100 * speed / copy)
                    : std::fprintf(stderr, "%7s %8s", "?", "?");
      std::fprintf(stderr, "  %s: %s\n", printable(row->first.first).c_str(), one.plan.c_str());
    }
  }

  std::map<Key, Account> accounts;
  double copy = 0;
  double start = clock_seconds();
  double end = start;  ///< of the last kernel
  bool prints = false;
};

Explanation& explanation() {
  static Explanation one;
  return one;
}

}  // namespace

Account* account_of(const Stencil& stencil) {
  if (!tuning().explain) return nullptr;
  auto& accounts = explanation().accounts;
  Explanation::Key key{stencil.label, reinterpret_cast<std::uintptr_t>(stencil.kernel.run)};
  if (accounts.size() >= Explanation::most_kernels && !accounts.contains(key))
    key.first = "(further labels)";
  return &accounts[key];
}

Index traffic_of(const Stencil& stencil) {
  Index bytes = 0;
  for (const Argument& argument : stencil.arguments) {
    if (argument.field != nullptr)
      bytes += Index{argument.role == Role::update ? 2 : 1} * argument.field->point_bytes();
  }
  return bytes;
}

void end_call(Account& account, const GridState& grid) {
  Explanation& all = explanation();
  ++account.calls;
  all.prints = all.prints || grid.rank == 0;
  if (all.copy == 0) {
    const Stopwatch left_out(all.start);
    all.copy = bandwidth_of_copy(grid);
  }
  all.end = clock_seconds();
}

}  // namespace halocart::detail
