#pragma once

// Keeps the weights of probes and sources from call to call.

#include <deque>

#include "field/walls.hpp"

namespace halocart::detail {

/// What probes have worked out for each kind of field and set of walls that they have met.
template <class Plan>
class Plans {
 public:
  /// The plan for one component. `make(plan, walls)` is called where there is none for the present
  /// points.
  template <class Make>
  const Plan& of(const FieldState& field, int component, const Make& make) {
    const PrescribedWalls walls = prescribed_walls(field, component);
    auto entry = std::ranges::find_if(entries_, [&](const Entry& known) {
      return known.kind == field.kind() && known.walls == walls;
    });
    if (entry == entries_.end()) entry = entries_.emplace(entry, field.kind(), walls);
    if (!entry->current) make(entry->plan, walls);
    entry->current = true;
    return entry->plan;
  }

  /// Follows a change of the points. The plans keep their memory.
  void outdate() {
    for (Entry& entry : entries_) entry.current = false;
  }

 private:
  struct Entry {
    Entry(int field_kind, const PrescribedWalls& prescribed)
        : kind(field_kind), walls(prescribed) {}

    int kind;
    PrescribedWalls walls;
    bool current = false;
    Plan plan;
  };

  std::deque<Entry> entries_;
};

}  // namespace halocart::detail
