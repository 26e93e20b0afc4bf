#include "support/device_watch.hpp"

#include <optional>
#include <utility>

#include "base/streams.hpp"

namespace {

std::optional<std::vector<std::string>> events;

void note_launch(std::string_view label, halocart::detail::Stream stream) {
  note_event((stream == halocart::detail::Stream::side ? "side: " : "") + std::string(label));
}

}  // namespace

void note_event(std::string name) {
  if (events) events->push_back(std::move(name));
}

void start_noting_events() {
  events.emplace();
  halocart::detail::watch_launches(note_launch);
}

std::vector<std::string> stop_noting_events() {
  halocart::detail::watch_launches(nullptr);
  return std::exchange(events, std::nullopt).value();
}
