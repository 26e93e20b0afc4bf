#pragma once

// What a field's components are called in logs, files and commands, and how users choose one.

#include <span>
#include <string>
#include <vector>

#include <halocart/io/checkpoint.hpp>

namespace halocart::detail {

/// What a checkpoint would say of the field, but for the checksum.
FieldInfo info_of(const AnyField& field);
std::vector<FieldInfo> infos_of(const FieldList& fields);

/// "q.density" for a component with a name, "u[1]" for one without, and "u" for the only one.
std::string label_of(const FieldInfo& field, int component);
/// The labels for each number that a field has at a point. Those of a complex value end in ".re"
/// and ".im".
std::vector<std::string> series_of(const FieldInfo& field);

/// One of some fields, or one component of it.
struct Choice {
  std::size_t field;
  int component = all_components;

  /// Among the numbers that its field has at a point: the first that it takes, and the one past the
  /// last.
  [[nodiscard]] std::pair<int, int> numbers_in(const FieldInfo& chosen) const;
};

/// `name` is that of a field, the label of a component, or a component's name that only one field
/// has. Throws Error otherwise, which calls what has the fields `holder`.
Choice choose(std::string_view holder, std::span<const FieldInfo> fields, const std::string& name);

}  // namespace halocart::detail
