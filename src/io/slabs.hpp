#pragma once

// Which rank writes which bytes of a dataset, where each writes by itself and not through MPI-IO.
//
// Rows of several hosts in one page of a file are slow on Lustre, and on NFS one host's page may
// overwrite another's. So each rank takes one run of whole pages. Rank 0, which writes the header,
// also takes the two pages that a dataset shares with what is around it.

#include <cstddef>
#include <span>
#include <vector>

#include <halocart/base/box.hpp>

namespace halocart::detail {

/// A dataset's bytes: x fastest, and a point's components together.
struct DatasetBytes {
  Index3 count;
  Index point_bytes;
  Index offset;  ///< in the file

  [[nodiscard]] Index bytes_of(const Box& box) const { return box.count() * point_bytes; }
  /// How many of the box's bytes come before that byte of the dataset.
  [[nodiscard]] Index before(const Box& box, Index byte) const;
};

/// A run of a dataset's bytes.
struct FileSlab {
  Index first, last;
  int writer;
};

/// `shares` has each rank's box. No slab is empty, and none is more than a page beyond its writer's
/// share.
std::vector<FileSlab> cut_into_slabs(const DatasetBytes& dataset, std::span<const Box> shares,
                                     Index page_bytes);

/// What one rank's box has of a slab: its values without gaps, from byte `skipped` on.
struct SlabPart {
  Box box;
  Index skipped;
  const std::byte* values;
};

/// Returns the dataset's bytes from `first` up to `last`: in `room`, unless one part has them all.
const std::byte* assemble(const DatasetBytes& dataset, std::span<const SlabPart> parts, Index first,
                          Index last, std::byte* room);

}  // namespace halocart::detail
