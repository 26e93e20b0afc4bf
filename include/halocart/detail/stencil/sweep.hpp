#pragma once

// Between `apply` and the compiled code that checks arguments, exchanges halos and cuts tiles.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <halocart/detail/base/brick_shape.hpp>
#include <halocart/detail/field/position_table.hpp>
#include <halocart/geometry/shape.hpp>

namespace halocart::detail {

struct Guard;

inline constexpr int max_arguments = 32;
/// Fields with more components than this are written with ordinary stores.
inline constexpr int max_streamed_components = 32;

enum class Role : std::uint8_t { read, write, update, position, value, table, sum, min, max };

/// One argument of `apply` or `reduce`, without its type.
struct Argument {
  Role role;
  FieldState* field = nullptr;
  Shape shape{};  ///< with `shapes`, the smallest that contains them all
  /// Of a reduction: a double or an int64, or a vector of them where an axis is kept. Of a `value`:
  /// its ValueBytes.
  void* result = nullptr;
  bool integer = false;
  int kept_axis = -1;               ///< also the axis that a table runs along
  std::span<const Shape> shapes{};  ///< one for each component, or none
  std::span<const std::byte> table{};
  Index entries = 0;  ///< in the table
};

/// Throws Error unless the field has a component for each shape.
Argument read_by_component(FieldState& field, std::span<const Shape> shapes);

/// How to get from a value to its neighbours in memory. The step along x is 1.
struct Steps {
  Index y, z, component;
};

/// The bytes of what `per_round` gives a kernel.
using ValueBytes = std::array<std::byte, sizeof(Steps)>;

/// Where an argument's values are: `base[bias + i + j * steps.y + k * steps.z]`. A `value` travels
/// in the place of `steps`, and so reaches a GPU with the launch. A table's entries count as its
/// components, and `steps.component` is its step along x.
struct Slot {
  void* base = nullptr;
  Index bias = 0;
  Steps steps{};
  int components = 0;
  Role role = Role::read;
  bool streamed = false;  ///< written past the cache
  bool prefetched = false;
  Index lead = 0;  ///< from a point to the value that is prefetched with it
};

/// Rows in memory that are needed soon.
struct Prefetch {
  const std::byte* first;
  Index row_bytes;  ///< from one row to the next
  Index lines;      ///< in each
  Index rows;
};

/// A box of points, in local indices, to run the kernel on.
struct Tile {
  std::string_view label;
  const void* kernel;
  const Slot* slots;
  const PositionTable* positions;
  Box box;
  /// Whether the rows are walked in chunks, as prefetching and streaming stores need.
  bool chunked = false;
  /// Whether a chunk prefetches from the row that comes next, and not from its own.
  bool fetches_next_row = false;
  /// To fetch in the course of each plane, beside what the kernel's own rows lead to.
  std::span<const Prefetch> ahead{};
  /// One for each argument, to take the guarded copy of the loop; or else null.
  const Guard* guards = nullptr;
  /// If it is not null, the chunked loop tells here how many points it computes at once.
  int* lanes = nullptr;
  BrickShape bricks{};  ///< on a device
  /// On a device and without guards, up to six boxes for one launch, in the place of `box`.
  std::span<const Box> boxes{};
};

/// A kernel, with the loops that were compiled around it.
struct CompiledKernel {
  const void* object;
  void (*run)(const Tile&);
  int chunk;                            ///< the number of points that it handles at once along x
  std::span<const std::byte> captures;  ///< its bytes, if they may include an address
};

/// All that one `apply` or `reduce` is given, without types. It owns none of it.
struct Stencil {
  std::string_view label;
  const Box* box;  ///< null for the whole field
  std::span<const Argument> arguments;
  CompiledKernel kernel;
};

void sweep(const Stencil& stencil);

/// The first argument is the field that advances.
void advance_steps(Stencil stencil, std::int64_t steps);

}  // namespace halocart::detail
