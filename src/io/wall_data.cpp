#include "io/wall_data.hpp"

#include <algorithm>

#include <halocart/detail/base/for_each_part.hpp>

#include "base/boxes.hpp"
#include "field/walls.hpp"
#include "io/stored_checksum.hpp"

namespace halocart::detail {
namespace {

/// The global index of the values on or next to a wall.
Index layer_at(const FieldState& field, int wall) {
  return wall % 2 == 0 ? 0 : field.domain().upper[wall / 2] - 1;
}

}  // namespace

Box share_of_wall(const Extract& extract, const StoredWall& wall) {
  const int axis = wall.wall / 2;
  const Box& block = extract.field->layout.block;
  const Index layer = layer_at(*extract.field, wall.wall);
  if (layer < block.lower[axis] || layer >= block.upper[axis]) return {};
  return intersect(with_range(own_share(extract), axis, 0, 1), {{}, wall.values.count});
}

std::vector<StoredWall> walls_to_store(const Extract& extract) {
  const FieldState& field = *extract.field;
  const FieldInfo& stored = extract.stored;
  std::vector<StoredWall> walls;
  for (int wall = 0; wall < 6; ++wall) {
    const int axis = wall / 2;
    const Index last = stored.first[axis] + (stored.count[axis] - 1) * stored.stride[axis];
    if (layer_at(field, wall) != (wall % 2 == 0 ? stored.first[axis] : last)) continue;
    std::vector<Prescription> prescribed;
    bool any = false;
    bool varies = false;
    for (int c = extract.component; c < extract.component + stored.components; ++c) {
      if (prescribed.emplace_back(prescribed_walls(field, c)[axis][wall % 2]).kind ==
          Prescribed::nothing)
        continue;
      any = true;
      varies |= field.walls->conditions[c][axis][wall % 2].varies;
    }
    if (!any) continue;
    walls.push_back({stored.name, wall, prescribed, wall_dataset(stored, wall, varies)});
  }
  return walls;
}

void pack_wall(const Extract& extract, const StoredWall& wall, const Box& box, double* numbers) {
  const FieldState& field = *extract.field;
  const FieldInfo& values = wall.values;
  const int scalars = info(values.type).scalars;
  loop_over(box, [&](Index i, Index j, Index k) {
    Index3 local{i, j, k};
    for (int axis = 0; axis < 3; ++axis)
      local[axis] =
          values.first[axis] + local[axis] * values.stride[axis] - field.layout.block.lower[axis];
    for (int c = 0; c < values.components; ++c) {
      for (int part = 0; part < scalars; ++part) {
        *numbers++ = wall.prescribed[c].kind == Prescribed::nothing
                         ? 0
                         : prescribed_at(field, extract.component + c, wall.wall, local,
                                         extract.part + part);
      }
    }
  });
}

std::uint64_t write_wall(const Extract& extract, const StoredWall& wall, hid_t dataset,
                         const Path& path) {
  const FieldState& field = *extract.field;
  const FieldInfo& values = wall.values;
  const int scalars = info(values.type).scalars;
  const Index width = Index{values.components} * scalars;
  const Pieces pieces = Pieces::of_at_most(share_of_wall(extract, wall),
                                           field.grid.thresholds.piece_bytes / 8 / width);
  std::vector<double> numbers(std::max<Index>(pieces[0].count(), 1) * width);
  return write_pieces(field.grid, pieces, values, dataset, path, [&](const Box& box) {
    pack_wall(extract, wall, box, numbers.data());
    auto* bytes = reinterpret_cast<std::byte*>(numbers.data());
    return Packed{bytes, checksum_of_box(values, box, bytes)};
  });
}

}  // namespace halocart::detail
