#pragma once

// The diffusivity and the source, from the config.

#include <halocart/app/app.hpp>

namespace heat {

namespace hc = halocart;
namespace app = halocart::app;

/// A cell's faces: its own index, and the next along each axis.
inline constexpr hc::Shape own_faces = hc::star({0, 0, 0}, {1, 1, 1});

struct Material {
  explicit Material(const app::Setup& setup) {
    const app::Table& config = setup.config;
    if (!config.has_table("diffusivity") &&
        config.formula("diffusivity", {"x", "y", "z"}).constant()) {
      uniform = config.formula("diffusivity", {"x", "y", "z"}).constant();
      if (uniform <= 0.0) config.refuse("diffusivity", "must be above 0");
    } else {
      const hc::Field<double> cells(setup.grid, "diffusivity");
      app::FieldSource(config, "diffusivity").fill(cells);
      if (hc::min(cells) <= 0) config.refuse("diffusivity", "must be above 0 in every cell");
      faces = hc::harmonic_means(cells);
    }
    if (config.has("source"))
      app::FieldSource(config, "source").fill(source.emplace(setup.grid, "source"));
  }

  /// Makes `faces` where the diffusivity is uniform too.
  void need_faces(const hc::Grid& grid) {
    if (faces) return;
    const hc::Field<double> cells(grid, "diffusivity");
    cells.fill(uniform.value());
    faces = hc::harmonic_means(cells);
  }

  [[nodiscard]] hc::Conductivity conductivity() const {
    return uniform ? hc::Conductivity(*uniform) : hc::Conductivity(faces.value());
  }

  std::optional<double> uniform;  ///< the diffusivity, if it is a number
  std::optional<hc::FaceFields> faces;
  std::optional<hc::Field<double>> source;
};

}  // namespace heat
