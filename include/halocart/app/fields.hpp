#pragma once

// Values and walls of a field, and points, from the config.

#include <optional>
#include <string_view>
#include <vector>

#include <halocart/app/config.hpp>
#include <halocart/field/field.hpp>

namespace halocart::app {

/// The values of a field: a number, a formula in x, y and z, or a table that names an HDF5 or
/// NetCDF-4 `file` and a `dataset` in it.
class FieldSource {
 public:
  /// Without a fallback, the key is required.
  FieldSource(const Table& table, std::string_view key, std::optional<double> fallback = {});

  /// For fields of float or double, in one component or all. Throws Error where a value is not
  /// finite. Collective.
  template <class T>
  void fill(const Field<T>& field, int component = all_components) const;

 private:
  Table table_;
  std::string key_;
  std::optional<Formula> formula_;
  std::filesystem::path file_;
  std::string dataset_;
  bool check_coordinates_ = true;
  bool resample_ = false;
};

/// Points within the grid's domain: a list of them, or the path of a point list. Collective.
std::vector<Point> read_points(const Table& table, std::string_view key, const Grid& grid);

/// The name of each wall in a config, in the order of Wall's values.
inline constexpr std::array<const char*, 7> wall_names{"x_lower", "x_upper", "y_lower", "y_upper",
                                                       "z_lower", "z_upper", "all"};

struct WallTable {
  Wall wall;
  Table table;
};

/// For an app's own kinds of wall: each wall of the grid that `boundary` names, or covers with
/// `all`, with its table. `forms` tells users what such a table holds, and `keys` are its keys, of
/// which it must have one.
std::vector<WallTable> wall_tables(const Table& boundary, const Grid& grid,
                                   const std::vector<std::string>& keys, const std::string& forms);

/// A table that gives `all` walls, or single ones, as `{ dirichlet = g }`, `{ neumann = g }` or
/// `{ robin = { a = 1, b = 2, g = g } }`, where `g` is a number or a formula in x, y, z and t.
class Walls {
 public:
  Walls(const Table& table, const Grid& grid);

  [[nodiscard]] bool depend_on_time() const;
  [[nodiscard]] bool is_dirichlet(Wall wall) const;
  [[nodiscard]] bool is_robin(Wall wall) const;

  struct Substep {
    double time;  ///< at which to take the walls
    double dt;
  };
  /// Cuts a step into parts in which every wall changes about linearly, so that a pulse or a jump
  /// is not missed. A step that needs no cut is taken at its `start`, and a part in its middle. All
  /// ranks get the same parts, without a message.
  [[nodiscard]] std::vector<Substep> resolve(double start, double dt) const;

  // For fields of float or double, in one component or all. Both are collective.

  /// Sets every wall. Throws Error where a value is not finite.
  template <class T>
  void set(const Field<T>& field, double time, int component = all_components) const;
  /// Sets the walls that depend on time again, if any, without communication.
  template <class T>
  void update(const Field<T>& field, double time, int component = all_components) const;

 private:
  struct Condition {
    Wall wall;
    Table table;
    std::string key;  ///< of `g` in that table
    Formula g;
    double a, b;  ///< as for `robin`, which with a or b = 0 is one of the other kinds
  };

  Point lower_, upper_;
  std::vector<Condition> conditions_;
};

}  // namespace halocart::app
