#pragma once

// Names that users choose end up in CSV, XML and on terminals.

#include <optional>
#include <string>
#include <string_view>

namespace halocart::detail {

/// What keeps `name` from being plain text, if anything: bytes that are no UTF-8, or a control
/// character. The words follow the name in a message.
std::optional<std::string> flaw_of_name(std::string_view name);

/// `words` with each such byte as \xNN, so that they cannot steer a terminal. Line ends stay.
std::string printable(std::string_view words);

}  // namespace halocart::detail
