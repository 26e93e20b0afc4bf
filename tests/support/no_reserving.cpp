// Preloaded, it makes a file system promise space that it does not have, as those that compress or
// copy on write do. With FALLOCATE_ERRNO it refuses to reserve, with that number.

#include <cerrno>
#include <cstdlib>

#include <sys/types.h>

extern "C" int fallocate(int /*file*/, int /*mode*/, off_t /*offset*/, off_t /*bytes*/) {
  const char* const number = std::getenv("FALLOCATE_ERRNO");
  if (number == nullptr) return 0;
  errno = static_cast<int>(std::strtol(number, nullptr, 10));
  return -1;
}
