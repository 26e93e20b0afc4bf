#pragma once

// Which of a simulation's fields and components an output holds, and when derived ones are
// computed.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <halocart/app/simulation.hpp>

namespace halocart::app::detail {

struct ChosenFields {
  std::vector<std::string> names;  ///< as the config lists them
  std::vector<AnyField> fields;    ///< those that they name, or name a part of
  bool any_derived = false;
  /// For each number that is chosen at a point: its label, and its place among all numbers that
  /// `fields` have there.
  std::vector<std::string> series;
  std::vector<Index> places;
  Index numbers = 0;  ///< all of those
};

/// From the list under `key`. The default is all fields, and then the derived ones.
ChosenFields choose_fields(const Table& table, std::string_view key, const Simulation& simulation);

/// Calls `derive` at most once in a step, and only for an output that needs it.
class Derivation {
 public:
  explicit Derivation(const Simulation& simulation) : simulation_(simulation) {}

  /// Collective.
  void prepare(const ChosenFields& chosen, std::int64_t step);

 private:
  const Simulation& simulation_;
  std::optional<std::int64_t> step_;
};

}  // namespace halocart::app::detail
