// Brings a field's values to one rank, and back.

#include <halocart/detail/field/field_core.hpp>

#include "base/boxes.hpp"
#include "field/redistribution.hpp"

namespace halocart::detail {
namespace {

/// This rank's part in bringing a box to the root.
std::vector<Move> moves_to_root(const char* call, const FieldState& field, const Box& box,
                                int root) {
  const GridState& grid = field.grid;
  require_same_call(grid.graph, text(call, "('", field.name, "')"),
                    checksum_of(box.lower, box.upper, root));
  require_within(call, box, field);
  const int ranks = size_of(grid.graph);
  if (root < 0 || root >= ranks)
    fail(call, ": there is no rank ", root, "; the grid has ranks 0 to ", ranks - 1);
  if (grid.rank != root) return {{grid.rank, root, intersect(field.layout.block, box)}};
  std::vector<Move> moves;
  for (int rank = 0; rank < ranks; ++rank) {
    const Box block =
        grid.geometry.values(field.options.location, grid.geometry.split.part_of_rank(rank));
    moves.push_back({rank, root, intersect(block, box)});
  }
  return moves;
}

}  // namespace

void gather(const FieldState& field, const Box& box, int root, FunctionRef<void*(Index)> allocate) {
  require_readable("gather", field);
  const std::vector<Move> moves = moves_to_root("gather", field, box, root);
  const Index count = box.count() * field.options.components;
  void* all = nullptr;
  agree(field.grid.graph, [&] {
    try {
      if (field.grid.rank == root) all = allocate(count);
    } catch (const std::bad_alloc&) {
      fail("gather: rank ", root, " has no room for the ",
           bytes_text(static_cast<double>(count * field.value_bytes)), " of field '", field.name,
           "'; gather a smaller box, or write a checkpoint");
    }
  });
  std::vector<std::byte> buffer;
  redistribute(field, moves, {&field}, {.array = static_cast<std::byte*>(all), .box = box}, buffer);
}

void scatter(FieldState& field, const void* values, Index count, int root) {
  require_writable("scatter", field);
  std::vector<Move> moves = moves_to_root("scatter", field, field.domain(), root);
  for (Move& move : moves) std::swap(move.from, move.to);
  const Index needed = field.domain().count() * field.options.components;
  agree(field.grid.graph, [&] {
    if (field.grid.rank != root || count == needed) return;
    fail("scatter: field '", field.name, "' has ", needed, " values, but rank ", root, " gives ",
         count);
  });
  auto* all = static_cast<std::byte*>(const_cast<void*>(values));  // a source is only read
  std::vector<std::byte> buffer;
  redistribute(field, moves, {.array = all, .box = field.domain()}, {&field}, buffer);
  after_overwrite(field);
}

}  // namespace halocart::detail
