#include "base/caches.hpp"

#include <bit>
#include <fstream>

#include "base/text.hpp"

namespace halocart::detail {
namespace {

/// sysconf would give the sum over a socket on AMD's CPUs, of which a core reaches only a part.
Caches from_linux() {
  Caches found;
  const auto file = [](int index, const char* name) {
    return std::ifstream(text("/sys/devices/system/cpu/cpu0/cache/index", index, "/", name));
  };
  if (Index kibibytes = 0; file(2, "size") >> kibibytes) found.private_bytes = kibibytes << 10U;
  if (Index kibibytes = 0; file(3, "size") >> kibibytes) found.shared_bytes = kibibytes << 10U;
  std::ifstream map = file(3, "shared_cpu_map");
  int sharers = 0;
  for (unsigned word = 0; map >> std::hex >> word; map.ignore()) sharers += std::popcount(word);
  if (sharers > 0) found.sharers = sharers;
  return found;
}

}  // namespace

const Caches& caches() {
  static const Caches found = from_linux();
  return found;
}

}  // namespace halocart::detail
