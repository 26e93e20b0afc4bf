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
    // A rate may change at every step, so a plan with one belongs to its component, and is made
    // anew.
    const bool has_rate = std::ranges::any_of(
        walls, [](const auto& sides) { return sides[0].rate != 0 || sides[1].rate != 0; });
    const Owner owner = has_rate ? Owner(field.serial, component) : Owner();
    auto entry = std::ranges::find_if(entries_, [&](const Entry& known) {
      return known.owner == owner &&
             (has_rate || (known.kind == field.kind() && known.walls == walls));
    });
    if (entry == entries_.end()) entry = entries_.emplace(entry, field.kind(), owner);
    if (!entry->current || entry->walls != walls) {
      entry->current = false;
      make(entry->plan, entry->walls = walls);
    }
    entry->current = true;
    return entry->plan;
  }

  /// Follows a change of the points. The plans keep their memory.
  void outdate() {
    for (Entry& entry : entries_) entry.current = false;
  }

 private:
  using Owner = std::pair<std::int64_t, int>;

  struct Entry {
    Entry(int field_kind, Owner whose) : kind(field_kind), owner(std::move(whose)) {}

    int kind;
    Owner owner;
    PrescribedWalls walls{};
    bool current = false;
    Plan plan;
  };

  std::deque<Entry> entries_;
};

}  // namespace halocart::detail
