#include "base/launch_tables.hpp"

#include <algorithm>

namespace halocart::detail {

const std::byte* LaunchTables::publish() {
  constexpr std::size_t most_known = 64;
  auto found = std::ranges::find(known_, pending, &Table<std::byte>::values);
  const bool is_new = found == known_.end();
  if (is_new) {
    // A large table takes the place of any other large one, so that their memory stays bounded.
    const auto is_large = [](const std::vector<std::byte>& bytes) {
      return bytes.size() > 256U << 10U;
    };
    if (is_large(pending))
      found = std::ranges::find_if(known_, is_large, &Table<std::byte>::values);
    if (found == known_.end()) {
      if (known_.size() < most_known) known_.emplace_back();
      found = std::prev(known_.end());
    }
    found->values = pending;
  }
  pending.clear();
  pending_threads = 0;
  try {
    if (is_new) found->publish();
  } catch (const std::exception&) {
    known_.erase(found);
    throw;
  }
  known_.splice(known_.begin(), known_, found);
  return found->device();
}

}  // namespace halocart::detail
