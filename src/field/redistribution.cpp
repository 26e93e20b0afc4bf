#include "field/redistribution.hpp"

#include "field/host_copies.hpp"

namespace halocart::detail {
namespace {

/// Copies a piece between its holder and `values`, where it has no gaps.
void copy_piece(const FieldState& model, const Holder& holder, const Box& piece, std::byte* values,
                bool to_holder) {
  const Strides dense = dense_strides(piece.extents());
  if (holder.field != nullptr) {
    const Box local = relative_to(piece, holder.field->layout.block.lower);
    return to_holder ? upload(*holder.field, local, values, dense)
                     : download(*holder.field, local, values, dense);
  }
  const Strides strides = dense_strides(holder.box.extents());
  std::byte* place = holder.array + offset_of(relative_to(piece.lower, holder.box.lower), strides) *
                                        model.value_bytes;
  copy_on_host({to_holder ? place : values, to_holder ? strides : dense, to_holder ? values : place,
                to_holder ? dense : strides, piece.extents(), model.options.components,
                model.value_bytes});
}

}  // namespace

void redistribute(const FieldState& model, std::span<const Move> moves, const Holder& source,
                  const Holder& target, std::vector<std::byte>& buffer) {
  const GridState& grid = model.grid;
  for (const auto& [from, to, box] : moves) {
    const Pieces pieces = staging_pieces(model, box);
    for (Index n = 0; n < pieces.count(); ++n) {
      const auto bytes = static_cast<int>(pieces[n].count() * model.point_bytes());
      if (std::ssize(buffer) < bytes) buffer.resize(bytes);
      if (from == grid.rank) {
        copy_piece(model, source, pieces[n], buffer.data(), false);
      } else {
        MPI_Recv(buffer.data(), bytes, MPI_BYTE, from, move_tag, grid.graph, MPI_STATUS_IGNORE);
      }
      if (to == grid.rank) {
        copy_piece(model, target, pieces[n], buffer.data(), true);
      } else {
        MPI_Ssend(buffer.data(), bytes, MPI_BYTE, to, move_tag, grid.graph);
      }
    }
  }
}

}  // namespace halocart::detail
