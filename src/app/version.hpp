#pragma once

#include <string>

#include <halocart/version.h>

#include "internal/basics.hpp"

namespace halocart::internal {

inline std::string version_text() {
  return text(HALOCART_VERSION_MAJOR, ".", HALOCART_VERSION_MINOR, ".", HALOCART_VERSION_PATCH);
}

}  // namespace halocart::internal
