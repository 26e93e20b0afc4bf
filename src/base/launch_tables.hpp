#pragma once

#include <list>
#include <vector>

#include "base/buffer.hpp"

namespace halocart::detail {

/// Keeps the tables of recent launches on the device. A run repeats a few of them for good.
class LaunchTables {
 public:
  /// The device's copy of `pending`, which is then cleared.
  const std::byte* publish();

  std::vector<std::byte> pending;
  Index pending_threads = 0;

 private:
  std::list<Table<std::byte>> known_;  ///< the one used last comes first
};

}  // namespace halocart::detail
