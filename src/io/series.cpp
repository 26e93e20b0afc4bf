#include "io/series.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/value_info.hpp"

namespace halocart::detail {

FieldInfo info_of(const AnyField& field) {
  return {.name = field.name(),
          .type = field.type(),
          .location = field.location(),
          .components = field.components(),
          .count = field.domain().extents(),
          .component_names = field.component_names()};
}

std::vector<FieldInfo> infos_of(const FieldList& fields) {
  std::vector<FieldInfo> infos;
  for (const AnyField& field : fields) infos.push_back(info_of(field));
  return infos;
}

std::string label_of(const FieldInfo& field, int component) {
  if (!field.component_names.empty())
    return text(field.name, ".", field.component_names[component]);
  return field.components == 1 ? field.name : text(field.name, "[", component, "]");
}

std::vector<std::string> series_of(const FieldInfo& field) {
  std::vector<std::string> series;
  for (int c = 0; c < field.components; ++c) {
    const std::string label = label_of(field, c);
    if (info(field.type).scalars == 1) {
      series.push_back(label);
    } else {
      series.insert(series.end(), {label + ".re", label + ".im"});
    }
  }
  return series;
}

std::pair<int, int> Choice::numbers_in(const FieldInfo& chosen) const {
  const int scalars = info(chosen.type).scalars;
  if (component == all_components) return {0, chosen.components * scalars};
  return {component * scalars, (component + 1) * scalars};
}

Choice choose(std::string_view holder, std::span<const FieldInfo> fields, const std::string& name) {
  const auto whole = std::ranges::find(fields, name, &FieldInfo::name);
  if (whole != fields.end()) return {static_cast<std::size_t>(whole - fields.begin())};
  std::vector<std::string> known;
  std::vector<std::string> similar;
  Choice found{};
  for (std::size_t n = 0; n < fields.size(); ++n) {
    const FieldInfo& field = fields[n];
    known.push_back(field.name);
    for (int c = 0; c < field.components; ++c) {
      const std::string label = label_of(field, c);
      if (name == label || name == text(field.name, "[", c, "]")) return {n, c};
      if (!field.component_names.empty()) known.push_back(label);
      if (!label.ends_with("." + name)) continue;
      similar.push_back(label);
      found = {n, c};
    }
  }
  if (similar.size() == 1) return found;
  if (similar.empty()) fail(holder, " has no field '", name, "', only ", quoted_list(known));
  fail(holder, " has several components named '", name, "'; choose one of ", quoted_list(similar));
}

}  // namespace halocart::detail
