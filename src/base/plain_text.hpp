#pragma once

// Names that users choose end up in CSV, XML and on terminals.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace halocart::detail {

/// What keeps `name` from being plain text, if anything: bytes that are no UTF-8, or a control
/// character. The words follow the name in a message.
std::optional<std::string> flaw_of_name(std::string_view name);

/// The same for the name of a probe, whose length is limited.
std::optional<std::string> flaw_of_probe_name(std::string_view name);

inline constexpr std::size_t max_component_name_bytes = 64;

/// The same for the names of a field's components, which must also differ, and be fit to name a
/// dataset. The words follow the field's name.
std::optional<std::string> flaw_of_component_names(const std::vector<std::string>& names);

/// `words` with each such byte as \xNN, so that they cannot steer a terminal. Line ends stay.
std::string printable(std::string_view words);

}  // namespace halocart::detail
