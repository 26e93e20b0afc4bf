#include "base/launch_tables.hpp"

#include <algorithm>

namespace halocart::detail {

const std::byte* LaunchTables::publish() {
  constexpr std::size_t most_known = 64;
  auto found = std::ranges::find(known_, pending, &Table<std::byte>::values);
  if (found == known_.end()) {
    if (known_.size() < most_known) known_.emplace_back();
    found = known_.begin() + static_cast<std::ptrdiff_t>(replaced_++ % most_known);
    found->values = pending;
    found->publish();
  }
  pending.clear();
  pending_threads = 0;
  return found->device();
}

}  // namespace halocart::detail
