#include "io/fitting.hpp"

#include "base/text.hpp"

namespace halocart::detail {
namespace {

template <class... Parts>
[[noreturn]] void refuse_grid(const Path& path, const Parts&... how) {
  fail(quoted(path), " is for another grid: ", how...);
}

}  // namespace

void require_same_faces(const FileInfo& file, const Geometry& geometry, const Path& path) {
  if (file.cells != geometry.cells()) {
    refuse_grid(path, "it has ", size_text(file.cells), " cells, and this one ",
                size_text(geometry.cells()));
  }
  for (int axis = 0; axis < 3; ++axis) {
    const GridAxis& along = geometry.axes[axis];
    if (const std::optional<Index> i = along.first_other_face(file.faces[axis])) {
      refuse_grid(path, "its face ", *i, " along ", axis_names[axis], " is at ",
                  file.faces[axis][*i], ", and this one's at ", along.face(*i));
    }
  }
}

void require_same_grid(const FileInfo& file, const Geometry& geometry, const Path& path) {
  require_same_faces(file, geometry, path);
  for (int axis = 0; axis < 3; ++axis) {
    if (file.periodic[axis] == geometry.axes[axis].periodic()) continue;
    refuse_grid(path, "its ", axis_names[axis], " axis is ",
                file.periodic[axis] ? "periodic, and this one's is not"
                                    : "not periodic, and this one's is");
  }
}

}  // namespace halocart::detail
