#include <cmath>

#include <halocart/app/fields.hpp>

#include "app/finite_value.hpp"
#include "internal/grids.hpp"

namespace halocart::app {
namespace {

/// How a wall's formula behaves during a span of time.
struct Course {
  double bend = 0;    ///< its greatest distance from the straight line between its two ends
  double change = 0;  ///< its greatest distance from its start
  double size = 0;
};

/// It is looked at in evenly spaced moments, each time at another point of the wall.
Course course_of(const Formula& g, Wall wall, const Point& lower, const Point& upper, double start,
                 double length) {
  const bool varies = g.uses("x") || g.uses("y") || g.uses("z") || g.uses("random");
  const int samples = varies ? 512 : 256;
  const int normal = static_cast<int>(wall) / 2;
  // Multiples of these, modulo 1, fill a square evenly.
  constexpr std::array spreading{0.7548776662466927, 0.5698402909980532};
  Course course;
  Point at = static_cast<int>(wall) % 2 == 0 ? lower : upper;
  std::array<double, 2> ends{};
  for (int n = 0; n < samples; ++n) {
    for (int across = 0; across < 2; ++across) {
      const int axis = (normal + 1 + across) % 3;
      const double turns = 0.5 + n * spreading[across];
      at[axis] = lower[axis] + (turns - std::floor(turns)) * (upper[axis] - lower[axis]);
    }
    const auto value = [&](double part) {
      return g({at[0], at[1], at[2], start + part * length}, {.i = n});
    };
    if (varies || n == 0) ends = {value(0), value(1)};
    const double part = (n + 0.5) / samples;
    const double between = value(part);
    course = {std::fmax(course.bend, std::abs(between - (ends[0] + part * (ends[1] - ends[0])))),
              std::fmax(course.change,
                        std::fmax(std::abs(between - ends[0]), std::abs(ends[1] - ends[0]))),
              std::fmax(course.size, std::abs(between))};
  }
  return course;
}

}  // namespace

std::vector<WallTable> wall_tables(const Table& boundary, const Grid& grid,
                                   const std::vector<std::string>& keys, const std::string& forms) {
  const auto read = [&](const char* name) -> std::optional<Table> {
    if (!boundary.has(name)) return std::nullopt;
    if (boundary.has_table(name)) {
      Table wall = boundary.table(name);
      wall.alternatives(keys);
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

Walls::Walls(const Table& table, const Grid& grid) : lower_(grid.lower()), upper_(grid.upper()) {
  const std::vector<std::string> variables{"x", "y", "z", "t"};
  for (const auto& [wall, given] : wall_tables(
           table, grid, {"dirichlet", "neumann", "robin"},
           "{ dirichlet = ... }, { neumann = ... } or { robin = { a = ..., b = ..., g = ... } }")) {
    if (!given.has("robin")) {
      const double a = given.has("dirichlet") ? 1 : 0;
      const char* key = a == 1 ? "dirichlet" : "neumann";
      conditions_.push_back({wall, given, key, given.formula(key, variables), a, 1 - a});
      continue;
    }
    const Table terms = given.table("robin");
    const auto a = terms.get<double>("a");
    const auto b = terms.get<double>("b");
    if (b == 0 ? a == 0 : a / b < 0)
      given.refuse("robin", "needs an a and b that are not both 0, and do not differ in sign");
    conditions_.push_back({wall, terms, "g", terms.formula("g", variables), a, b});
  }
}

bool Walls::depend_on_time() const {
  return std::ranges::any_of(conditions_, [](const Condition& wall) { return wall.g.uses("t"); });
}

template <class T>
void Walls::set(const Field<T>& field, double time, int component) const {
  for (const Condition& condition : conditions_) {
    // Only the ranks on a wall evaluate its formula.
    agree(detail::own_comm(field.grid()), [&] {
      if (const std::optional<double> g = condition.g.constant(); g && std::isfinite(*g)) {
        return field.set_boundary(robin(condition.a, condition.b, *g), condition.wall, component);
      }
      const auto checked = [&](const Position& at) {
        const double g = condition.g({at.x, at.y, at.z, time}, at);
        const bool inside = at.x >= lower_[0] && at.x <= upper_[0] && at.y >= lower_[1] &&
                            at.y <= upper_[1] && at.z >= lower_[2] && at.z <= upper_[2];
        return inside ? detail::finite<T>(g, at, condition.table, condition.key)
                      : static_cast<T>(g);
      };
      field.set_boundary(robin(condition.a, condition.b, checked), condition.wall, component);
    });
  }
}

template <class T>
void Walls::update(const Field<T>& field, double time, int component) const {
  for (const Condition& condition : conditions_) {
    if (!condition.g.uses("t")) continue;
    const auto g = [&](const Position& at) { return condition.g({at.x, at.y, at.z, time}, at); };
    field.set_boundary(robin(condition.a, condition.b, g), condition.wall, component);
  }
}

bool Walls::is_dirichlet(Wall wall) const {
  const auto found = std::ranges::find(conditions_, wall, &Condition::wall);
  return found != conditions_.end() && found->b == 0;
}

bool Walls::is_robin(Wall wall) const {
  const auto found = std::ranges::find(conditions_, wall, &Condition::wall);
  return found != conditions_.end() && found->a != 0 && found->b != 0;
}

std::vector<Walls::Substep> Walls::resolve(double start, double dt) const {
  constexpr double shortest = 1.0 / 4096;
  std::vector<double> tolerances(conditions_.size(), -1);
  const auto is_straight = [&](const Substep& span) {
    bool straight = true;
    for (std::size_t n = 0; n < conditions_.size(); ++n) {
      if (!conditions_[n].g.uses("t")) continue;
      const auto [bend, change, size] =
          course_of(conditions_[n].g, conditions_[n].wall, lower_, upper_, span.time, span.dt);
      if (tolerances[n] < 0) tolerances[n] = 0.02 * change + 1e-9 * size;
      straight = straight && !(bend > tolerances[n]);
    }
    return straight;
  };
  std::vector<Substep> substeps;
  for (std::vector<Substep> open{{start, dt}}; !open.empty();) {
    const auto [time, length] = open.back();
    open.pop_back();
    if (length <= shortest * dt || is_straight({time, length})) {
      substeps.push_back({length == dt ? time : time + length / 2, length});
    } else {
      open.insert(open.end(), {{time + length / 2, length / 2}, {time, length / 2}});
    }
  }
  return substeps;
}

template void Walls::set(const Field<float>&, double, int) const;
template void Walls::set(const Field<double>&, double, int) const;
template void Walls::update(const Field<float>&, double, int) const;
template void Walls::update(const Field<double>&, double, int) const;

}  // namespace halocart::app
