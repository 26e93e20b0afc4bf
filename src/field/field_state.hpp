#pragma once

// What is behind a Field handle: its memory, its walls, and which ghosts are fresh.

#include <array>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <halocart/detail/field/field_core.hpp>

#include "base/buffer.hpp"
#include "base/value_info.hpp"
#include "field/layout.hpp"
#include "geometry/coverage.hpp"
#include "grid/grid_state.hpp"

namespace halocart::detail {

struct Walls;

/// What a field's ghosts hold, as deposits.hpp needs to know. Alike on every rank.
enum class Ghosts : std::uint8_t {
  zeros,
  copies,
  asked_for,  ///< the fresh copies of `exchange_halos`, which the user may want to read
  users,      ///< whatever the user has written, deposits perhaps
};

/// What `swap_values` exchanges.
struct Storage {
  Buffer memory;
  std::byte* origin = nullptr;
  /// The ghosts that equal their owner's values. Alike on every rank.
  Coverage exchanged;
  /// The same for each component by itself, after a stencil with a shape for each; or else empty.
  std::vector<Coverage> exchanged_by_component;
  Ghosts ghosts = Ghosts::zeros;
  bool pointer_kept = false;      ///< the user writes outside scopes, and calls `mark_modified`
  bool deposits_at_risk = false;  ///< copies have overwritten ghosts that were the user's
  SharedBuffer deposits_lost;     ///< an int: whether any of those, on this rank, was not 0
  /// Each open `modify()` scope holds a copy.
  std::shared_ptr<const void> scopes = std::make_shared<bool>();
};

/// One component of a field, or all.
struct Components {
  int first;
  int count;
};

/// What is particular to a field whose values are in the user's array. Alike on every rank.
struct Wrapped {
  bool shared_faces;  ///< see WrapOptions
  bool has_rows;      ///< the stride along x is 1
  /// For a Fortran array: its ghosts on each side that is no wall, of which `options.halo` has the
  /// fewer. It has none beyond walls, and no kernel gets to see it.
  std::optional<Widths> sides;
};

/// A host array that C or Fortran has wrapped in a GPU build; see bindings/mirrors.hpp.
struct HostArray {
  std::byte* corner;  ///< its lowest ghost
  Layout layout;
};

struct FieldState : std::enable_shared_from_this<FieldState> {
  FieldState(const Grid& on, std::string field_name, ValueType value_type, FieldOptions chosen,
             const Layout& laid_out);

  Grid handle;
  GridState& grid;
  std::int64_t serial;  ///< counts the grid's fields from 1, alike on every rank
  std::string name;
  ValueType type;
  FieldOptions options;
  int value_bytes;
  Layout layout;
  /// Coordinates, widths and gaps along each axis; see PositionTable.
  std::array<Table<double>, 3> coordinates;
  Storage storage;
  std::shared_ptr<Walls> walls;
  /// The reaches for which the ghosts beyond walls are fresh. Alike on every rank.
  Coverage walled;
  std::optional<Wrapped> wrapped;
  std::optional<HostArray> mirrored;
  /// The field that it last exchanged handles with, and the grid's count of
  /// `events` by then.
  std::weak_ptr<const FieldState> swapped_with;
  std::int64_t swapped_at = 0;

  [[nodiscard]] Box domain() const { return grid.geometry.values(options.location); }
  /// Whether the user may write the values at any time, so that no ghost can count as fresh.
  [[nodiscard]] bool is_exposed() const { return wrapped || storage.scopes.use_count() > 1; }
  [[nodiscard]] bool shared_faces() const { return wrapped && wrapped->shared_faces; }
  [[nodiscard]] bool has_rows() const { return !wrapped || wrapped->has_rows; }
  [[nodiscard]] int point_bytes() const { return value_bytes * options.components; }
  [[nodiscard]] std::byte* address(const Index3& local, int component = 0) const {
    return storage.origin +
           (offset_of(local, layout.strides) + component * layout.strides[3]) * value_bytes;
  }
  /// For a component's number, or `all_components`.
  [[nodiscard]] Components components(int chosen) const {
    return chosen == all_components ? Components{0, options.components} : Components{chosen, 1};
  }
  [[nodiscard]] bool shares(int axis) const {
    return shared_faces() && grid.geometry.can_share(options.location, axis);
  }
  /// Fields of one kind on a grid hold the same indices.
  [[nodiscard]] int kind() const {
    return static_cast<int>(options.location) + (shared_faces() ? 8 : 0);
  }
  /// Every ghost that the field has.
  [[nodiscard]] Reach whole_halo() const;
};

/// `array` points at the lowest of the ghosts that `sides` gives, where it is given.
std::shared_ptr<FieldState> wrap_array(const Grid& on, const std::string& name, ValueType type,
                                       void* array, const WrapOptions& given,
                                       const std::optional<Widths>& sides);

/// The part of `after_write` that changes no value.
void outdate_ghosts(FieldState& field);

/// Throws Error unless neighbours along x are neighbours in memory, as kernels need.
void require_rows(std::string_view call, const FieldState& field);

// See GridState::require_in_round.
inline void require_readable(std::string_view call, const FieldState& field) {
  field.grid.require_in_round(call, {&field, false}, field.name);
}
inline void require_writable(std::string_view call, const FieldState& field) {
  field.grid.require_in_round(call, {&field, true}, field.name);
}

// The two halves of `swap_values`.
void require_swappable(const FieldState& a, const FieldState& b);
void swap_storage(FieldState& a, FieldState& b);

/// The grid of all `fields`. Throws Error where there is none, or more than one.
GridState& common_grid(std::string_view call, const FieldList& fields);

/// The first of the components that `component` stands for, and the one past the last. Throws Error
/// where the field has no such component.
std::pair<int, int> chosen_components(std::string_view call, int component,
                                      const FieldState& field);

/// Throws Error unless `box`, in global indices, is within the field.
void require_within(std::string_view call, const Box& box, const FieldState& field);

}  // namespace halocart::detail
