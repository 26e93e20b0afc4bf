#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include <halocart/detail/base/for_each_point.hpp>
#include <halocart/detail/base/value_traits.hpp>
#include <halocart/detail/field/field_core.hpp>
#include <halocart/detail/field/field_kernels.hpp>

namespace halocart {

/// A block with its ghosts, indexed by x, y, z and the component. The block's first value has the
/// index `halo` on each axis. The view does not keep the field alive, nor follow `swap_values`.
template <class T>
using FieldView =
    Kokkos::View<T****, Kokkos::LayoutStride, MemorySpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

template <class T>
class Field;

/// The scope in which a field is written through a view or a pointer; see Field::modify.
template <class T>
class Modification {
 public:
  Modification(const Modification&) = delete;
  Modification& operator=(const Modification&) = delete;
  ~Modification() { detail::after_write(detail::state_of(field_)); }

  [[nodiscard]] const FieldView<T>& view() const& { return view_; }
  void view() const&& = delete;  ///< the scope would end before the writes
  /// The block's first value, in MemorySpace; ghosts lie around it at the field's `strides()`.
  [[nodiscard]] T* data() const& { return data_; }
  void data() const&& = delete;

 private:
  friend class Field<T>;
  Modification(const AnyField& field, FieldView<T> view, T* data)
      : field_(field),
        open_(detail::open_for_writing(detail::state_of(field))),
        view_(std::move(view)),
        data_(data) {}

  AnyField field_;
  std::shared_ptr<const void> open_;
  FieldView<T> view_;
  T* data_;
};

/// Values on a grid: float, double, Kokkos::complex of either, or integers of 8, 32 or 64 bits.
template <class T>
class Field : public AnyField {
 public:
  using value_type = T;

  /// All values start at 0, and all walls as `neumann(0)`. Collective.
  Field(const Grid& grid, std::string name, const FieldOptions& options = {})
      : AnyField(grid, std::move(name), detail::value_type_of<T>(), options) {}

  /// A field whose values stay in your own array, which holds the block and the ghosts around it.
  /// `array` points at its first element, the lowest ghost. You may write to it at any time, so its
  /// ghosts never count as fresh; those beyond walls are yours until you call `set_boundary`. It
  /// cannot take part in `swap_values` or `advance`. Collective.
  static Field wrap(const Grid& grid, const std::string& name, T* array,
                    const WrapOptions& options = {}) {
    return Field(detail::wrap_array(grid, name, detail::value_type_of<T>(), array, options));
  }

  /// Moves a wrapped field to another array with the same layout. Not collective.
  void rebind(T* array) const { detail::rebind(detail::state_of(*this), array); }

  /// A new field with the same options and walls, and storage of its own. Collective.
  [[nodiscard]] Field like(std::string name) const { return Field(*this, std::move(name)); }

  /// Sets `dirichlet(g)`, `neumann(g)`, `robin(a, b, g)` or `custom(kernel)`. Setting it again at
  /// every step is cheap. Collective, without communication.
  template <detail::WallKind Kind, class Given>
  void set_boundary(const detail::Condition<Kind, Given>& condition, Wall wall = Wall::all,
                    int component = all_components) const {
    detail::FieldState& state = detail::state_of(*this);
    const Given& given = condition.given;
    if constexpr (Kind == detail::WallKind::custom) {
      detail::set_custom_wall(
          state, wall, component, [given](const detail::GhostLayer& layer, const Box& ghosts) {
            detail::for_each_point<detail::is_complex<T>>(
                "halocart custom wall", ghosts, detail::CustomGhost<T, Given>{given, layer});
          });
    } else if constexpr (std::is_invocable_v<const Given&, Position>) {
      detail::set_varying_wall(state, wall, component, condition.form,
                               [&](const Position& at, void* g) {
                                 *static_cast<T*>(g) = detail::convert<T>(given(at));
                               });
    } else {
      const T g = detail::convert<T>(given);
      detail::set_constant_wall(state, wall, component, condition.form, &g);
    }
  }

  /// Sets all values, or those of one component, from a constant, a device function of `Position`,
  /// or one of `Position` and the component. Collective, without communication.
  template <class Given>
  void fill(const Given& given, int component = all_components) const {
    const auto [first, last] = detail::before_fill(detail::state_of(*this), component);
    const auto steps = strides();
    const detail::PositionTable positions = detail::device_positions(detail::state_of(*this));
    for (int c = first; c < last; ++c) {
      detail::for_each_point<detail::is_complex<T>>(
          name(), {{}, block().extents()},
          detail::FillPoint<T, Given>{given, origin() + c * steps[3], steps[1], steps[2], c,
                                      positions});
    }
    detail::after_fill(detail::state_of(*this), component);
  }

  /// As `fill`, with a host function, which is called from this thread. Where it throws on any
  /// rank, all throw Error. Collective.
  template <class Function>
  void fill_from_host(Function&& function, int component = all_components) const {
    detail::fill_from_host(detail::state_of(*this), component,
                           [&](const Position& at, int c, void* value) {
                             if constexpr (std::is_invocable_v<Function&, Position, int>) {
                               *static_cast<T*>(value) = detail::convert<T>(function(at, c));
                             } else {
                               *static_cast<T*>(value) = detail::convert<T>(function(at));
                             }
                           });
  }

  /// Takes this rank's values from an array; `source` points at the first. Collective, without
  /// communication.
  void copy_from(const T* source, const ArrayLayout& layout = {}) const {
    detail::copy_in(detail::state_of(*this), source, layout);
  }

  /// Puts this rank's values into an array. Not collective.
  void copy_to(T* target, const ArrayLayout& layout = {}) const {
    detail::copy_out(detail::state_of(*this), target, layout);
  }

  /// For reading in Kokkos code. Ghosts are fresh after `exchange_halos`. Not collective.
  [[nodiscard]] FieldView<const T> view() const { return writable_view(); }

  /// For writing in other code: `auto scope = u.modify();`, then use `scope.view()` or
  /// `scope.data()`. The ghosts start as 0, ready for deposits, unless `exchange_halos` has just
  /// filled them. While the scope is open, every stencil and probe exchanges them anew. Collective,
  /// without communication.
  [[nodiscard]] Modification<T> modify() const { return {*this, writable_view(), origin()}; }

  /// For reading: the block's first value, in MemorySpace; ghosts lie around it at `strides()`.
  /// `swap_values` changes the pointer. Not collective.
  [[nodiscard]] const T* data() const { return origin(); }

  /// Where halocart launches its kernels, which may still run when a call returns.
  [[nodiscard]] ExecutionSpace execution_space() const { return {}; }

 private:
  Field(const Field& model, std::string name) : AnyField(model, std::move(name)) {}
  explicit Field(std::shared_ptr<detail::FieldState> state) : AnyField(std::move(state)) {}

  [[nodiscard]] T* origin() const {
    return static_cast<T*>(detail::origin_of(detail::state_of(*this)));
  }

  [[nodiscard]] FieldView<T> writable_view() const {
    const auto steps = strides();
    Kokkos::LayoutStride layout;
    T* corner = origin();
    for (int axis = 0; axis < 4; ++axis) {
      const Index ghosts = axis < 3 ? halo()[axis] : 0;
      const Index values = axis < 3 ? block().extent(axis) : components();
      layout.dimension[axis] = static_cast<std::size_t>(values + 2 * ghosts);
      layout.stride[axis] = static_cast<std::size_t>(steps[axis]);
      corner -= ghosts * steps[axis];
    }
    return FieldView<T>(corner, layout);
  }
};

}  // namespace halocart
