#pragma once

#include <array>
#include <concepts>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <halocart/base/box.hpp>
#include <halocart/base/value_type.hpp>
#include <halocart/field/array_layout.hpp>
#include <halocart/geometry/location.hpp>
#include <halocart/grid/grid.hpp>

namespace halocart {

class AnyField;

namespace detail {
struct FieldState;
FieldState& state_of(const AnyField& field);
}  // namespace detail

/// Layers of ghosts around a block: one number for all axes, or three.
struct Halo {
  constexpr Halo(int width) : widths{width, width, width} {}
  constexpr Halo(int x, int y, int z) : widths{x, y, z} {}
  constexpr int operator[](AnyAxis axis) const { return widths[axis.number]; }
  friend constexpr bool operator==(const Halo&, const Halo&) = default;

  std::array<int, 3> widths;
};

struct FieldOptions {
  Halo halo = 1;
  Location location = Location::cell;
  int components = 1;
  /// For logs, files and the tool, which show a component as FIELD.NAME. With these, `components`
  /// may be left out.
  std::vector<std::string> component_names{};
};

/// Describes the array of Field::wrap.
struct WrapOptions {
  Halo halo = 1;
  Location location = Location::cell;
  int components = 1;
  /// Without strides, the block and its ghosts have no gaps. Stencils, reductions, `fill` and
  /// `set_boundary` need a stride of 1 along x. A GPU build takes device memory only.
  ArrayLayout layout{};
  /// On axes with values on faces, each block also holds its upper face, which is the next block's
  /// first, and its ghosts lie beyond that. An exchange leaves these second copies alone, and a
  /// probe takes the mean over the owners' copies. All else reads the next block's copy. Calls that
  /// write values set all copies, and so wait for the neighbours.
  bool shared_faces = false;
  std::vector<std::string> component_names{};  ///< as in FieldOptions
};

inline constexpr int all_components = -1;

/// What all fields have, whatever the type of their values. Every Field<T> is one, so a list of
/// them may mix types. It is a handle: copies are the same field, and a const handle can change the
/// values.
class AnyField {
 public:
  AnyField(const AnyField&) = default;
  AnyField& operator=(const AnyField& other);
  ~AnyField() = default;

  // Not collective.
  [[nodiscard]] const Grid& grid() const;
  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] ValueType type() const;
  [[nodiscard]] Halo halo() const;
  [[nodiscard]] Location location() const;
  [[nodiscard]] int components() const;
  /// Empty unless the field was made with some.
  [[nodiscard]] const std::vector<std::string>& component_names() const;
  /// The number of the component with this name. Throws Error where there is none.
  [[nodiscard]] int component(std::string_view name) const;
  /// The global indices of all values.
  [[nodiscard]] Box domain() const;
  /// The global indices of the values that this rank stores.
  [[nodiscard]] Box block() const;
  /// Those of all its values along one axis, by global index.
  [[nodiscard]] std::vector<double> coordinates(AnyAxis axis) const;
  /// Distances in memory, in values, along x, y, z and the component. Unless the field is
  /// wrapped, that of x is 1, and that of a periodic y or z axis with one cell is 0.
  [[nodiscard]] std::array<Index, 4> strides() const;

  /// Says that values were written through a pointer or a view that outlived its `modify()` scope.
  /// Collective, without communication.
  void mark_modified() const;

  friend bool operator==(const AnyField&, const AnyField&) = default;

 protected:
  AnyField(const Grid& grid, std::string name, ValueType type, const FieldOptions& options);
  explicit AnyField(std::shared_ptr<detail::FieldState> state) : state_(std::move(state)) {}
  /// A new field with the options and walls of `model`.
  AnyField(const AnyField& model, std::string name);

 private:
  friend detail::FieldState& detail::state_of(const AnyField& field);

  std::shared_ptr<detail::FieldState> state_;
};

/// The fields that a call takes: one, a braced list, or a vector. It refers to them, so it is for
/// parameters only.
class FieldList {
 public:
  FieldList(const AnyField& field) : fields_(&field, 1) {}
  FieldList(const std::initializer_list<AnyField>& fields)
      : fields_(fields.begin(), fields.size()) {}
  FieldList(const std::vector<AnyField>& fields) : fields_(fields) {}
  template <std::derived_from<AnyField> Typed>
  FieldList(const std::vector<Typed>& fields)
      : copy_(std::make_shared<std::vector<AnyField>>(fields.begin(), fields.end())),
        fields_(*copy_) {}

  [[nodiscard]] auto begin() const { return fields_.begin(); }
  [[nodiscard]] auto end() const { return fields_.end(); }
  [[nodiscard]] bool empty() const { return fields_.empty(); }
  [[nodiscard]] const AnyField& front() const { return fields_.front(); }

 private:
  std::shared_ptr<std::vector<AnyField>> copy_;
  std::span<const AnyField> fields_;
};

/// Exchanges the values of two fields with the same grid, type and options, visibly through every
/// handle. Names and walls stay. Collective, without communication.
void swap_values(const AnyField& a, const AnyField& b);

/// Fills all ghosts, corners and walls too, even where they are fresh. One message goes to each
/// neighbour. Stencils and probes do this by themselves. Collective.
void exchange_halos(const FieldList& fields);

template <std::derived_from<AnyField>... Others>
void exchange_halos(const AnyField& first, const AnyField& second, const Others&... others) {
  exchange_halos({first, second, others...});
}

/// The reverse of an exchange, for deposits written through `modify()`: adds every ghost to the
/// value that it is a ghost of, or beyond a wall to its mirror image, and zeroes it. Throws Error
/// where a stencil or a probe has overwritten deposits. Alone in halocart, its result depends
/// on the split, in the last bits. Collective.
void accumulate_halos(const FieldList& fields);

}  // namespace halocart
