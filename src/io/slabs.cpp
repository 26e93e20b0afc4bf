#include "io/slabs.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "base/boxes.hpp"
#include "base/strided.hpp"

namespace halocart::detail {

Index DatasetBytes::before(const Box& box, Index byte) const {
  const Index row = byte / (count[0] * point_bytes);
  const Index3 place{byte % (count[0] * point_bytes), row % count[1], row / count[1]};
  const Box bytes = with_range(box, 0, box.lower[0] * point_bytes, box.upper[0] * point_bytes);
  const Strides strides = dense_strides(bytes.extents());
  Index found = 0;
  for (int axis = 2; axis >= 0; --axis) {
    found +=
        std::clamp<Index>(place[axis] - bytes.lower[axis], 0, bytes.extent(axis)) * strides[axis];
    if (place[axis] < bytes.lower[axis] || place[axis] >= bytes.upper[axis]) break;
  }
  return found;
}

std::vector<FileSlab> cut_into_slabs(const DatasetBytes& dataset, std::span<const Box> shares,
                                     Index page_bytes) {
  const Index total = dataset.bytes_of({{}, dataset.count});
  const auto page_from = [&](Index byte) {
    return round_up(dataset.offset + byte, page_bytes) - dataset.offset;
  };
  const Index head = std::min(page_from(0), total);
  const Index tail = std::max(head, page_from(total + 1) - page_bytes);
  // In this order, values travel only among the ranks that have the same planes.
  std::vector<int> ranks(shares.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::ranges::sort(ranks, {}, [&](int rank) {
    return std::pair{offset_of(shares[rank].lower, dense_strides(dataset.count)), rank};
  });

  std::vector<FileSlab> slabs{{0, head, 0}};
  Index bytes = 0;
  for (const int rank : ranks) {
    bytes += dataset.bytes_of(shares[rank]);
    slabs.push_back({slabs.back().last, std::min(page_from(bytes), tail), rank});
  }
  slabs.push_back({tail, total, 0});
  std::erase_if(slabs, [](const FileSlab& slab) { return slab.first >= slab.last; });
  return slabs;
}

const std::byte* assemble(const DatasetBytes& dataset, std::span<const SlabPart> parts, Index first,
                          Index last, std::byte* room) {
  for (const auto& [box, skipped, values] : parts) {
    const Index end = dataset.before(box, last);
    Index next = dataset.before(box, first);
    if (end - next == last - first) return values + (next - skipped);
    const Index row_bytes = box.extent(0) * dataset.point_bytes;
    while (next < end) {
      const Index row = next / row_bytes;
      const Index3 start{box.lower[0], box.lower[1] + row % box.extent(1),
                         box.lower[2] + row / box.extent(1)};
      const Index place =
          offset_of(start, dense_strides(dataset.count)) * dataset.point_bytes + next % row_bytes;
      const Index bytes = std::min((row + 1) * row_bytes, end) - next;
      std::memcpy(room + (place - first), values + (next - skipped), bytes);
      next += bytes;
    }
  }
  return room;
}

}  // namespace halocart::detail
