// Each block travels in pieces, one message each, so no count or displacement in MPI grows large.

#include <halocart/field/field_core.hpp>

#include "field/host_copies.hpp"

namespace halocart::detail {
namespace {

class Transfer {
 public:
  Transfer(const char* call, const FieldState& field, const Box& box, int root)
      : field_(field),
        grid_(field.grid),
        box_(box),
        root_(root),
        strides_(dense_strides(box.extents())) {
    require_same_call(grid_.graph, text(call, "('", field.name, "')"),
                      checksum_of(box.lower, box.upper, root));
    require_within(call, box, field);
    if (root < 0 || root >= size_of(grid_.graph)) {
      fail(call, ": there is no rank ", root, "; the grid has ranks 0 to ",
           size_of(grid_.graph) - 1);
    }
  }

  [[nodiscard]] Index count() const { return box_.count() * field_.options.components; }

  void gather(std::byte* all) {
    for_each_piece([&](const Box& piece, int rank) {
      if (grid_.rank != root_) {
        download(field_, local(piece), buffer_.data(), dense_strides(piece.extents()));
        return send(root_);
      }
      if (rank == root_) return download(field_, local(piece), all + place(piece), strides_);
      receive(rank);
      copy_on_host({all + place(piece), strides_, buffer_.data(), dense_strides(piece.extents()),
                    piece.extents(), field_.options.components, field_.value_bytes});
    });
  }

  void scatter(const std::byte* all) {
    for_each_piece([&](const Box& piece, int rank) {
      if (grid_.rank != root_) {
        receive(root_);
        return upload(field_, local(piece), buffer_.data(), dense_strides(piece.extents()));
      }
      if (rank == root_) return upload(field_, local(piece), all + place(piece), strides_);
      copy_on_host({buffer_.data(), dense_strides(piece.extents()), all + place(piece), strides_,
                    piece.extents(), field_.options.components, field_.value_bytes});
      send(rank);
    });
  }

 private:
  /// The root visits the pieces of every rank, and the others their own, with the buffer sized.
  void for_each_piece(FunctionRef<void(const Box&, int)> visit) {
    const bool is_root = grid_.rank == root_;
    const int end = is_root ? size_of(grid_.graph) : grid_.rank + 1;
    for (int rank = is_root ? 0 : grid_.rank; rank < end; ++rank) {
      const Box block =
          grid_.geometry.values(field_.options.location, grid_.geometry.split.part_of_rank(rank));
      const Pieces pieces = staging_pieces(field_, intersect(block, box_));
      for (Index n = 0; n < pieces.count(); ++n) {
        buffer_.resize(pieces[n].count() * field_.point_bytes());
        visit(pieces[n], rank);
      }
    }
  }

  [[nodiscard]] Box local(const Box& piece) const {
    return relative_to(piece, field_.layout.block.lower);
  }
  [[nodiscard]] Index place(const Box& piece) const {
    return offset_of(relative_to(piece.lower, box_.lower), strides_) * field_.value_bytes;
  }
  /// Synchronous, so that many ranks cannot flood the root.
  void send(int rank) const {
    MPI_Ssend(buffer_.data(), static_cast<int>(buffer_.size()), MPI_BYTE, rank, gather_tag,
              grid_.graph);
  }
  void receive(int rank) {
    MPI_Recv(buffer_.data(), static_cast<int>(buffer_.size()), MPI_BYTE, rank, gather_tag,
             grid_.graph, MPI_STATUS_IGNORE);
  }

  const FieldState& field_;
  const GridState& grid_;
  Box box_;
  int root_;
  Strides strides_;
  std::vector<std::byte> buffer_;
};

}  // namespace

void gather(const FieldState& field, const Box& box, int root, FunctionRef<void*(Index)> allocate) {
  Transfer transfer("gather", field, box, root);
  void* all = nullptr;
  agree(field.grid.graph, [&] {
    try {
      if (field.grid.rank == root) all = allocate(transfer.count());
    } catch (const std::bad_alloc&) {
      fail("gather: rank ", root, " has no room for the ",
           bytes_text(static_cast<double>(transfer.count() * field.value_bytes)), " of field '",
           field.name, "'; gather a smaller box, or write a checkpoint");
    }
  });
  transfer.gather(static_cast<std::byte*>(all));
}

void scatter(FieldState& field, const void* values, Index count, int root) {
  Transfer transfer("scatter", field, field.domain(), root);
  agree(field.grid.graph, [&] {
    if (field.grid.rank != root || count == transfer.count()) return;
    fail("scatter: field '", field.name, "' has ", transfer.count(), " values, but rank ", root,
         " gives ", count);
  });
  transfer.scatter(static_cast<const std::byte*>(values));
  after_overwrite(field);
}

}  // namespace halocart::detail
