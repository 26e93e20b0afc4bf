#pragma once

#include <halocart/base/box.hpp>

namespace halocart::detail {

/// The defaults serve where the system does not tell.
struct Caches {
  Index private_bytes = Index{512} << 10U;  ///< the level 2 cache of one core
  Index shared_bytes = Index{32} << 20U;    ///< one cache of level 3; a socket may have several
  int sharers = 16;                         ///< the hardware threads that use that one
};

const Caches& caches();

}  // namespace halocart::detail
