#include "io/xdmf.hpp"

#include <map>

#include "base/value_info.hpp"
#include "geometry/staggering.hpp"
#include "io/header.hpp"
#include "io/particle_header.hpp"
#include "io/series.hpp"

namespace halocart::detail {
namespace {

std::string escaped(const std::string& words) {
  const std::map<char, const char*> entities{
      {'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}};
  std::string xml;
  for (const char letter : words)
    entities.contains(letter) ? xml.append(entities.at(letter)) : xml.append(1, letter);
  return xml;
}

std::string dimensions(const h5::Dimensions& shape) {
  std::string joined;
  for (const hsize_t extent : shape) joined += text(joined.empty() ? "" : " ", extent);
  return text("Dimensions=\"", joined, "\"");
}

std::string data_item(const h5::Dimensions& shape, ValueType type, const std::string& place) {
  // In the order of ValueType's values. VTK would cut a UInt of 8 bytes to 4, so it gets a double.
  constexpr std::array kinds{"Char", "UChar", "Int", "UInt", "Int", "Float", "Float", "Float"};
  return text("      <DataItem ", dimensions(shape), " NumberType=\"",
              kinds.at(static_cast<int>(type)), "\" Precision=\"", info(type).bytes,
              "\" Format=\"HDF\">", escaped(place), "</DataItem>\n");
}

std::string attribute_of(const std::string& name, const char* kind, bool as_cells,
                         const std::string& item) {
  return text("     <Attribute Name=\"", escaped(name), "\" AttributeType=\"", kind, "\" Center=\"",
              as_cells ? "Cell" : "Node", "\">\n", item, "     </Attribute>\n");
}

/// XDMF's readers agree on scalars and on vectors of three only. So any other field is one scalar
/// for each component, which a hyperslab picks out. So are components with names.
std::string attributes_of(const FieldInfo& field, bool as_cells, const std::string& file_name) {
  const auto attribute = [&](const std::string& name, const char* kind, const std::string& item) {
    return attribute_of(name, kind, as_cells, item);
  };
  const std::string all = data_item(h5::field_shape(field.count, field.components), field.type,
                                    text(file_name, ":/fields/", field.name));
  if (field.components == 1) return attribute(label_of(field, 0), "Scalar", all);
  std::string xml = field.components == 3 ? attribute(field.name, "Vector", all) : "";
  if (field.components == 3 && field.component_names.empty()) return xml;
  const auto [nx, ny, nz] = field.count;
  for (int c = 0; c < field.components; ++c) {
    xml += attribute(
        label_of(field, c), "Scalar",
        text("      <DataItem ItemType=\"HyperSlab\" ", dimensions(h5::field_shape(field.count, 1)),
             ">\n      <DataItem Dimensions=\"3 4\" Format=\"XML\">0 0 0 ", c, " 1 1 1 1 ", nz, " ",
             ny, " ", nx, " 1</DataItem>\n", all, "      </DataItem>\n"));
  }
  return xml;
}

/// The fields at one location. Whole cells are drawn as cells; all other values are the points of
/// their mesh, so each shows where it is. Viewers disagree about ORIGIN_DXDYDZ, but not about lists
/// of coordinates.
std::string mesh_of(const FileInfo& snapshot, const std::vector<const FieldInfo*>& fields,
                    const std::string& file_name) {
  const FieldInfo& model = *fields.front();
  const bool as_cells = model.location == Location::cell && model.count == snapshot.cells;
  const std::string group =
      as_cells ? "/grid/" : text("/coordinates/", name_of(model.location), "/");
  Index3 points = model.count;
  for (Index& count : points) count += as_cells ? 1 : 0;

  std::string xml =
      text("     <Topology TopologyType=\"3DRectMesh\" ", dimensions(h5::field_shape(points, 1)),
           "/>\n     <Geometry GeometryType=\"VXVYVZ\">\n");
  for (int axis = 0; axis < 3; ++axis) {
    xml += data_item({static_cast<hsize_t>(points[axis])}, ValueType::float64,
                     text(file_name, ":", group, axis_names[axis]));
  }
  xml += "     </Geometry>\n";
  for (const FieldInfo* field : fields) xml += attributes_of(*field, as_cells, file_name);
  return xml;
}

std::string cloud_of(const ParticlesInfo& set, const std::string& file_name) {
  const auto item = [&](const FieldInfo& column) {
    return data_item({static_cast<hsize_t>(set.count)}, column.type,
                     text(file_name, ":", column.name));
  };
  std::string xml =
      text("     <Topology TopologyType=\"Polyvertex\" NumberOfElements=\"", set.count,
           "\" NodesPerElement=\"1\"/>\n     <Geometry GeometryType=\"X_Y_Z\">\n");
  for (const char* axis : axis_names) xml += item(column_of(set, axis));
  xml += "     </Geometry>\n";
  for (const FieldInfo& column : set.columns) {
    const std::string name = name_in_set(column);
    if (std::ranges::count(axis_names, name) == 0)
      xml += attribute_of(name, "Scalar", false, item(column));
  }
  return xml;
}

}  // namespace

std::string xdmf_of_step(const FileInfo& snapshot, const std::string& file_name) {
  std::map<Location, std::vector<const FieldInfo*>> meshes;
  for (const FieldInfo& field : snapshot.fields) {
    if (info(field.type).scalars == 1) meshes[field.location].push_back(&field);
  }
  const bool several = meshes.size() != 1 || !snapshot.particles.empty();
  std::string xml =
      text("   <Grid Name=\"step ", snapshot.step,
           "\" GridType=", several ? R"("Collection" CollectionType="Spatial")" : R"("Uniform")",
           ">\n    <Time Value=\"", snapshot.time, "\"/>\n");
  for (const auto& [location, fields] : meshes) {
    const std::string mesh = mesh_of(snapshot, fields, file_name);
    xml += several ? text("    <Grid Name=\"", name_of(location), "\" GridType=\"Uniform\">\n",
                          mesh, "    </Grid>\n")
                   : mesh;
  }
  for (const ParticlesInfo& set : snapshot.particles) {
    if (set.count == 0) continue;  // the readers take no empty array
    xml += text("    <Grid Name=\"", escaped(set.name), "\" GridType=\"Uniform\">\n",
                cloud_of(set, file_name), "    </Grid>\n");
  }
  return xml + "   </Grid>\n";
}

}  // namespace halocart::detail
