#include "io/particle_header.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace halocart::detail {
namespace {

ParticlesInfo read_set(hid_t all, const std::string& name) {
  const h5::Handle group(H5Gopen2(all, name.c_str(), H5P_DEFAULT));
  ParticlesInfo set{name};
  h5::read_attribute(group, "count", H5T_NATIVE_INT64, 1, &set.count);
  h5::read_attribute(group, "next_id", H5T_NATIVE_INT64, 1, &set.next_id);
  h5::read_attribute(group, "lost", H5T_NATIVE_INT64, 1, &set.lost);
  const std::vector<std::string> members = h5::member_names(group);
  for (const char* needed : {"id", "x", "y", "z"}) {
    if (std::ranges::count(members, needed) == 0) fail("particles '", name, "' have no ", needed);
  }
  for (const std::string& member : members) {
    FieldInfo& column = set.columns.emplace_back(column_of(set, member));
    const h5::Handle dataset = h5::open_field(group, column.name);
    if (set.count < 0 ||
        h5::dimensions_of(dataset) != h5::Dimensions{static_cast<hsize_t>(set.count)})
      fail(column.name, " does not have a value for each particle");
    h5::read_attribute(dataset, "checksum", H5T_NATIVE_UINT64, 1, &column.checksum);
  }
  return set;
}

}  // namespace

FieldInfo column_of(const ParticlesInfo& set, const std::string& name) {
  return {.name = text("/particles/", set.name, "/", name),
          .type = name == "id" ? ValueType::int64 : ValueType::float64,
          .count = {set.count, 1, 1}};
}

void create_particles(hid_t root, const std::vector<ParticlesInfo>& sets) {
  if (sets.empty()) return;
  const h5::Handle all = h5::create_group(root, "particles");
  for (const ParticlesInfo& set : sets) {
    const h5::Handle group = h5::create_group(all, set.name.c_str());
    h5::write_attribute(group, "count", H5T_NATIVE_INT64, {}, &set.count);
    h5::write_attribute(group, "next_id", H5T_NATIVE_INT64, {}, &set.next_id);
    h5::write_attribute(group, "lost", H5T_NATIVE_INT64, {}, &set.lost);
    for (const FieldInfo& column : set.columns) {
      const h5::Handle dataset =
          h5::create_dataset(root, column.name, h5::type_of(column.type),
                             h5::space_of({static_cast<hsize_t>(set.count)}), h5::unfilled());
      h5::write_attribute(dataset, "checksum", H5T_NATIVE_UINT64, {}, &column.checksum);
    }
  }
}

std::vector<ParticlesInfo> read_particles(hid_t root) {
  const h5::Handle all(H5Gopen2(root, "particles", H5P_DEFAULT));
  std::vector<ParticlesInfo> sets;
  for (const std::string& name : h5::member_names(all)) sets.push_back(read_set(all, name));
  return sets;
}

}  // namespace halocart::detail
