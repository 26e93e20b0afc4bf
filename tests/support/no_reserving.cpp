// Preloaded, it makes a file system promise space that it does not have, as those that compress or
// copy on write do.

#include <sys/types.h>

extern "C" int fallocate(int /*file*/, int /*mode*/, off_t /*offset*/, off_t /*bytes*/) {
  return 0;
}
