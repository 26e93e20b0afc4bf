// libFuzzer's entry. Without libFuzzer, the program runs its target on the files that it is given.

#include <cstdint>
#include <span>

#include "fuzz/target.hpp"
#include "io/files.hpp"

#ifdef HALOCART_FUZZ

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t count) {
  fuzz({reinterpret_cast<const char*>(bytes), count});
  return 0;
}

#else

int main(int argc, char** argv) {
  for (const char* path : std::span(argv + 1, argc - 1))
    fuzz(halocart::detail::read_file(path, 1 << 20));
  return argc > 1 ? 0 : 1;
}

#endif
