#include "io/particle_data.hpp"

#include <algorithm>
#include <cstring>

#include "io/field_data.hpp"
#include "io/particle_header.hpp"
#include "io/stored_checksum.hpp"
#include "particles/redistribution.hpp"

namespace halocart::detail {
namespace {

/// In the order of a row.
std::vector<std::string> column_names(const ParticleState& set) {
  std::vector<std::string> names{"id", "x", "y", "z"};
  names.insert(names.end(), set.properties.begin(), set.properties.end());
  return names;
}

int place_in_row(const ParticleState& set, const FieldInfo& column) {
  const std::vector<std::string> names = column_names(set);
  return static_cast<int>(std::ranges::find(names, name_in_set(column)) - names.begin());
}

Box even_share(const GridState& grid, Index count) {
  const auto [first, last] = share_of(count, grid.rank, size_of(grid.graph));
  return {{first, 0, 0}, {last, 1, 1}};
}

Rows sorted_rows(ParticleState& set) {
  settle(set);
  require_memory(set.grid, 16 * set.own * (set.width() + 1),
                 text("writing particles '", set.name, "'"));
  return in_order_of_ids(set.grid, read_rows(set, all_places(set), set.width()), set.count,
                         set.next_id);
}

}  // namespace

SortedParticles::SortedParticles(const AnyParticles& particles)
    : rows(sorted_rows(state_of(particles))) {
  const ParticleState& set = state_of(particles);
  stored = {set.name, set.count, set.next_id, set.lost};
  share = even_share(set.grid, set.count);
  std::vector<std::string> names = column_names(set);
  std::ranges::sort(names);
  for (const std::string& name : names)
    sources.push_back(place_in_row(set, stored.columns.emplace_back(column_of(stored, name))));
}

void SortedParticles::pack(std::size_t column, const Box& box, std::byte* to) const {
  for (Index n = 0; n < box.count(); ++n)
    std::memcpy(to + 8 * n, rows[box.lower[0] - share.lower[0] + n] + sources[column], 8);
}

std::uint64_t SortedParticles::write(const GridState& grid, std::size_t column, hid_t dataset,
                                     const Path& path) const {
  const Pieces pieces = Pieces::of_at_most(share, grid.thresholds.piece_bytes / 8);
  std::vector<std::byte> bytes(8 * std::max<Index>(pieces[0].count(), 1));
  return write_pieces(grid, pieces, stored.columns[column], dataset, path, [&](const Box& box) {
    pack(column, box, bytes.data());
    return Packed{bytes.data(), checksum_of_box(stored.columns[column], box, bytes.data())};
  });
}

const ParticlesInfo& verified_particles(const StoredFile& file, const AnyParticles& particles) {
  const ParticleState& set = state_of(particles);
  const std::vector<ParticlesInfo>& all = file.info().particles;
  const auto stored = std::ranges::find(all, set.name, &ParticlesInfo::name);
  if (stored == all.end()) fail(quoted(file.path()), " has no particles '", set.name, "'");
  std::vector<std::string> there(stored->columns.size());
  std::ranges::transform(stored->columns, there.begin(), name_in_set);
  std::vector<std::string> here = column_names(set);
  std::ranges::sort(here);
  if (there != here)
    fail("particles '", set.name, "' have ", quoted_list(there), " in ", quoted(file.path()),
         ", but ", quoted_list(here), " here");
  for (const FieldInfo& column : stored->columns) file.verify(set.grid.graph, column);
  return *stored;
}

ParticleState load_particles(const StoredFile& file, const ParticlesInfo& stored,
                             const AnyParticles& like) {
  const ParticleState& model = state_of(like);
  ParticleState set{model.handle, model.grid, model.name, model.properties, model.options};
  const Box share = even_share(set.grid, stored.count);
  require_memory(set.grid, 8 * share.count() * (set.width() + 2),
                 text("reading particles '", set.name, "'"));
  Rows rows(set.width(), share.count());
  agree(set.grid.graph, [&] {
    for (const FieldInfo& column : stored.columns) {
      const int place = place_in_row(set, column);
      const std::vector<StoredNumber> numbers = file.read_exactly(column, share);
      for (Index n = 0; n < rows.count(); ++n) {
        rows[n][place] = numbers[n].value;
        if (place == 0)
          rows.set_id(n, static_cast<std::int64_t>(numbers[n].value) + numbers[n].rest);
      }
    }
  });
  replace_particles(set, {}, std::move(rows));
  set.next_id = stored.next_id;
  set.lost = stored.lost;
  return set;
}

}  // namespace halocart::detail
