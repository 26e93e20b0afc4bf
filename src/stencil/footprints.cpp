#include "stencil/footprints.hpp"

#include <algorithm>

namespace halocart::detail {

void Footprints::clear() {
  owners_.clear();
  skew_.clear();
}

const FieldState*& Footprints::first_owner(const FieldState& field) {
  const auto found =
      std::ranges::find(owners_, &field, [](const auto& pair) { return pair.first; });
  return found != owners_.end() ? found->second : owners_.emplace_back(&field, &field).second;
}

void Footprints::add(const FieldState& field, Role role, const Index3& radius, bool everywhere) {
  accesses_.push_back({first_owner(field), radius, role != Role::write, role != Role::read,
                       everywhere ? field.point_bytes() : 0});
}

void Footprints::end_task() {
  skew_.add_task(accesses_);
  accesses_.clear();
}

void Footprints::swap(const FieldState& a, const FieldState& b) {
  const FieldState* of_a = first_owner(a);
  const FieldState* of_b = std::exchange(first_owner(b), of_a);
  first_owner(a) = of_b;
}

}  // namespace halocart::detail
