#include <cmath>

#include <halocart/app/fields.hpp>
#include <halocart/io/checkpoint.hpp>
#include <halocart/stencil/reductions.hpp>

#include "app/library.hpp"
#include "grid/grid_state.hpp"

namespace halocart::app {
namespace {

template <class T>
T finite(double value, const Position& at, const Table& table, std::string_view key) {
  if (std::isfinite(static_cast<T>(value))) return static_cast<T>(value);
  table.refuse(key, detail::text("is ", std::isnan(value) ? "not a number" : "infinite", " at ",
                                 Point{at.x, at.y, at.z}));
}

template <class T, class G>
void set_wall(const Field<T>& field, Wall wall, bool is_dirichlet, const G& g) {
  is_dirichlet ? field.set_boundary(dirichlet(g), wall) : field.set_boundary(neumann(g), wall);
}

}  // namespace

FieldSource::FieldSource(const Table& table, std::string_view key, std::optional<double> fallback)
    : table_(table), key_(key) {
  if (fallback && !table.has(key)) {
    formula_ = Formula(*fallback);
  } else if (table.has_table(key)) {
    file_ = table.table(key).path("file");
    dataset_ = table.table(key).get<std::string>("dataset");
  } else {
    formula_ = table.formula(key, {"x", "y", "z"});
  }
}

template <class T>
void FieldSource::fill(const Field<T>& field) const {
  if (formula_) {
    const Formula& formula = *formula_;
    return field.fill_from_host([&](const Position& at) {
      return finite<T>(formula({at.x, at.y, at.z}), at, table_, key_);
    });
  }
  read_dataset(file_, dataset_, field);
  if (!std::isfinite(min(field)) || !std::isfinite(max(field))) {
    table_.refuse(key_, detail::text("has values that are not finite in dataset '", dataset_, "'"));
  }
}

std::vector<WallTable> wall_tables(const Table& boundary, const Grid& grid,
                                   const std::vector<std::string>& keys, const std::string& forms) {
  const auto read = [&](const char* name) -> std::optional<Table> {
    if (!boundary.has(name)) return std::nullopt;
    if (boundary.has_table(name)) {
      Table wall = boundary.table(name);
      const auto given =
          std::ranges::count_if(keys, [&](const std::string& key) { return wall.has(key); });
      if (given == 1) return wall;
      wall.refuse_unknown_keys();
    }
    boundary.refuse(name, "must be " + forms);
  };
  const std::optional<Table> all = read("all");
  std::vector<WallTable> walls;
  for (int wall = 0; wall < 6; ++wall) {
    const std::optional<Table> own = read(wall_names[wall]);
    if (grid.periodic()[wall / 2]) {
      if (own)
        boundary.refuse(wall_names[wall], "is given, but that axis is periodic and has no walls");
    } else if (const std::optional<Table>& table = own ? own : all) {
      walls.push_back({static_cast<Wall>(wall), *table});
    }
  }
  return walls;
}

Walls::Walls(const Table& table, const Grid& grid) {
  for (const auto& [wall, given] : wall_tables(table, grid, {"dirichlet", "neumann"},
                                               "either { dirichlet = ... } or { neumann = ... }")) {
    const bool is_dirichlet = given.has("dirichlet");
    conditions_.push_back(
        {wall, is_dirichlet,
         given.formula(is_dirichlet ? "dirichlet" : "neumann", {"x", "y", "z", "t"}), given});
  }
}

bool Walls::depend_on_time() const {
  return std::ranges::any_of(conditions_, [](const Condition& wall) { return wall.g.uses("t"); });
}

template <class T>
void Walls::set(const Field<T>& field, double time) const {
  const Point lower = field.grid().lower();
  const Point upper = field.grid().upper();
  for (const Condition& condition : conditions_) {
    const char* key = condition.is_dirichlet ? "dirichlet" : "neumann";
    // Only the ranks on a wall evaluate its formula.
    detail::agree(detail::state_of(field.grid()).graph, [&] {
      if (const std::optional<double> g = condition.g.constant(); g && std::isfinite(*g)) {
        return set_wall(field, condition.wall, condition.is_dirichlet, *g);
      }
      set_wall(field, condition.wall, condition.is_dirichlet, [&](const Position& at) {
        const double g = condition.g({at.x, at.y, at.z, time});
        const bool inside = at.x >= lower[0] && at.x <= upper[0] && at.y >= lower[1] &&
                            at.y <= upper[1] && at.z >= lower[2] && at.z <= upper[2];
        return inside ? finite<T>(g, at, condition.table, key) : static_cast<T>(g);
      });
    });
  }
}

template <class T>
void Walls::update(const Field<T>& field, double time) const {
  for (const Condition& condition : conditions_) {
    if (!condition.g.uses("t")) continue;
    set_wall(field, condition.wall, condition.is_dirichlet,
             [&](const Position& at) { return condition.g({at.x, at.y, at.z, time}); });
  }
}

template void FieldSource::fill(const Field<float>&) const;
template void FieldSource::fill(const Field<double>&) const;
template void Walls::set(const Field<float>&, double) const;
template void Walls::set(const Field<double>&, double) const;
template void Walls::update(const Field<float>&, double) const;
template void Walls::update(const Field<double>&, double) const;

}  // namespace halocart::app
