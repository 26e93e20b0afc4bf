// Preloaded, it does what many programs do first: it takes the locale from the environment.

#include <cstdio>
#include <cstring>
#include <locale>

#include <errno.h>

namespace {

[[gnu::constructor]] void take_locale() {
  if (std::strstr(program_invocation_short_name, "halocart") == nullptr) return;
  std::locale::global(std::locale(""));
  std::printf("a half is %.1f\n", 0.5);
}

}  // namespace
