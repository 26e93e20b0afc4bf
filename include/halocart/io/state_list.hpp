#pragma once

#include <concepts>
#include <initializer_list>
#include <variant>
#include <vector>

#include <halocart/field/any_field.hpp>
#include <halocart/particles/any_particles.hpp>

namespace halocart {

/// The fields and sets of particles that a file takes: one, a braced list of both kinds, or
/// vectors.
struct StateList {
  StateList(const AnyField& field) : fields{field} {}
  StateList(const AnyParticles& set) : particles{set} {}
  StateList(const FieldList& list) : fields(list.begin(), list.end()) {}
  template <std::derived_from<AnyField> Typed>
  StateList(const std::vector<Typed>& list, std::vector<AnyParticles> sets = {})
      : fields(list.begin(), list.end()), particles(std::move(sets)) {}
  StateList(std::initializer_list<std::variant<AnyField, AnyParticles>> list) {
    for (const auto& item : list) {
      if (const auto* field = std::get_if<AnyField>(&item)) fields.push_back(*field);
      if (const auto* set = std::get_if<AnyParticles>(&item)) particles.push_back(*set);
    }
  }

  std::vector<AnyField> fields;
  std::vector<AnyParticles> particles;
};

}  // namespace halocart
