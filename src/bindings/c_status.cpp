#include <array>
#include <cstdio>

#include "bindings/handles.hpp"

namespace {

/// Of a fixed size, so that keeping a message cannot fail.
thread_local std::array<char, 4096> last_message{};

halocart_status keep(halocart_status status, const char* message) {
  std::snprintf(last_message.data(), last_message.size(), "%s", message);
  return status;
}

}  // namespace

halocart_status halocart::detail::guarded(FunctionRef<void()> work) noexcept {
  try {
    work();
    wait_for_device(Wait::c_call);
    return HALOCART_OK;
  } catch (const DamagedFile& error) {
    return keep(HALOCART_DAMAGED_FILE, error.what());
  } catch (const std::exception& error) {
    return keep(HALOCART_ERROR, error.what());
  } catch (...) {
    return keep(HALOCART_ERROR, "an unknown exception");
  }
}

const char* halocart_message(void) { return last_message.data(); }
