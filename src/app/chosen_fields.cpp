#include "app/chosen_fields.hpp"

#include <algorithm>
#include <utility>

#include "app/library.hpp"
#include "internal/files.hpp"

namespace halocart::app::detail {

ChosenFields choose_fields(const Table& table, std::string_view key, const Simulation& simulation) {
  std::vector<AnyField> offered = simulation.fields();
  const std::size_t first_derived = offered.size();
  for (const AnyField& field : simulation.derived_fields()) offered.push_back(field);
  const std::vector<FieldInfo> infos = infos_of(offered);
  std::vector<std::string> all(offered.size());
  std::ranges::transform(offered, all.begin(), &AnyField::name);

  ChosenFields chosen;
  chosen.names = table.get(key, all);
  if (chosen.names.empty()) table.refuse(key, text("is empty; the fields are ", quoted_list(all)));
  std::vector<Index> starts(offered.size(), -1);
  for (const std::string& name : chosen.names) {
    Choice choice{};
    try {
      choice = choose("the app", infos, name);
    } catch (const Error& error) {
      table.refuse(key, text("has \"", name, "\", but ", error.what()));
    }
    const std::vector<std::string> series = series_of(infos[choice.field]);
    Index& start = starts[choice.field];
    if (start < 0) {
      start = std::exchange(chosen.numbers, chosen.numbers + std::ssize(series));
      chosen.fields.push_back(offered[choice.field]);
      chosen.any_derived = chosen.any_derived || choice.field >= first_derived;
    }
    const auto [first, last] = choice.numbers_in(infos[choice.field]);
    for (int n = first; n < last; ++n) {
      if (std::ranges::count(chosen.places, start + n) > 0) continue;
      chosen.series.push_back(series[n]);
      chosen.places.push_back(start + n);
    }
  }
  return chosen;
}

void Derivation::prepare(const ChosenFields& chosen, std::int64_t step) {
  if (!chosen.any_derived || step_ == step) return;
  simulation_.derive();
  step_ = step;
}

}  // namespace halocart::app::detail
