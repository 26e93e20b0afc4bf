#include "io/wall_header.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "base/value_info.hpp"

namespace halocart::detail {
namespace {

bool has_member(hid_t root, const std::string& path) {
  return h5::check(H5Lexists(root, path.c_str(), H5P_DEFAULT)) > 0;
}

StoredWall read_wall(hid_t root, const FieldInfo& field, int wall) {
  StoredWall stored{field.name, wall, {}, wall_dataset(field, wall, true)};
  const h5::Handle dataset = h5::open_field(root, stored.values.name);
  const h5::Dimensions shape = h5::dimensions_of(dataset);
  if (shape != h5::field_shape(stored.values.count, field.components))
    stored.values = wall_dataset(field, wall, false);
  if (shape != h5::field_shape(stored.values.count, field.components))
    fail(stored.values.name, " does not have the shape of its wall");
  h5::read_attribute(dataset, "checksum", H5T_NATIVE_UINT64, 1, &stored.values.checksum);
  std::vector<Prescribed> kinds(field.components);
  std::vector<double> rates(field.components);
  h5::read_attribute(dataset, "conditions", H5T_NATIVE_UINT8, kinds.size(), kinds.data());
  if (h5::check(H5Aexists(dataset, "rates")) > 0)
    h5::read_attribute(dataset, "rates", H5T_NATIVE_DOUBLE, rates.size(), rates.data());
  for (int c = 0; c < field.components; ++c) {
    if (kinds[c] > Prescribed::gradient || !std::isfinite(rates[c]) || rates[c] < 0)
      fail(stored.values.name, " has an unknown condition");
    stored.prescribed.push_back({kinds[c], rates[c]});
  }
  return stored;
}

}  // namespace

FieldInfo wall_dataset(const FieldInfo& field, int wall, bool varies) {
  FieldInfo values = field;
  values.name = text("/walls/", field.name, "/", wall_name(wall));
  values.type = info(field.type).scalars == 2 ? ValueType::complex128 : ValueType::float64;
  values.checksum = 0;
  values.count[wall / 2] = 1;
  if (!varies) values.count = {1, 1, 1};
  return values;
}

void create_walls(hid_t root, const std::vector<StoredWall>& walls) {
  if (!walls.empty()) h5::create_group(root, "walls");
  for (const auto& [field, wall, prescribed, values] : walls) {
    const std::string group = "/walls/" + field;
    if (!has_member(root, group)) h5::create_group(root, group.c_str());
    const h5::Handle dataset = h5::create_dataset(
        root, values.name, h5::type_of(values.type),
        h5::space_of(h5::field_shape(values.count, values.components)), h5::unfilled());
    std::vector<Prescribed> kinds;
    std::vector<double> rates;
    for (const auto& [kind, rate] : prescribed) {
      kinds.push_back(kind);
      rates.push_back(rate);
    }
    h5::write_attribute(dataset, "conditions", H5T_NATIVE_UINT8, {kinds.size()}, kinds.data());
    if (std::ranges::max(rates) > 0)
      h5::write_attribute(dataset, "rates", H5T_NATIVE_DOUBLE, {rates.size()}, rates.data());
    h5::write_attribute(dataset, "checksum", H5T_NATIVE_UINT64, {}, &values.checksum);
  }
}

std::vector<StoredWall> read_walls(hid_t root, const FieldInfo& field) {
  std::vector<StoredWall> walls;
  const bool is_column = field.name.starts_with('/');  // of particles
  if (is_column || !has_member(root, "walls") || !has_member(root, "/walls/" + field.name))
    return walls;
  for (int wall = 0; wall < 6; ++wall) {
    if (has_member(root, wall_dataset(field, wall, false).name))
      walls.push_back(read_wall(root, field, wall));
  }
  return walls;
}

}  // namespace halocart::detail
