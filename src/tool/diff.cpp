#include <algorithm>
#include <limits>
#include <set>

#include "internal/basics.hpp"
#include "internal/files.hpp"
#include "internal/grids.hpp"
#include "tool/commands.hpp"
#include "tool/shared_work.hpp"

namespace halocart::tool {
namespace {

/// NaN equals NaN, and is infinitely far from all else.
double distance(const StoredNumber& a, const StoredNumber& b) {
  if (a == b || (std::isnan(a.value) && std::isnan(b.value))) return 0;
  const double apart = std::abs((a.value - b.value) + (a.rest - b.rest));
  return std::isnan(apart) ? std::numeric_limits<double>::infinity() : apart;
}

struct Difference {
  Index beyond = 0;  ///< numbers that differ by more than the tolerance
  double largest = 0;
  Index place = 0;  ///< of the first with that difference, among the numbers that are compared
  std::array<StoredNumber, 2> values{};
};

/// Some of the numbers that a field has at each point.
struct Part {
  const FieldInfo& field;
  int first, count;
};

std::optional<Part> part_of(const StoredFile& file, const std::string& name) {
  try {
    const Choice choice = choose_in(file, name);
    const FieldInfo& field = file.info().fields[choice.field];
    const auto [first, last] = choice.numbers_in(field);
    return Part{field, first, last - first};
  } catch (const Error&) {
    return std::nullopt;
  }
}

const ParticlesInfo* set_in(const StoredFile& file, const std::string& name) {
  const auto found = std::ranges::find(file.info().particles, name, &ParticlesInfo::name);
  return found != file.info().particles.end() ? &*found : nullptr;
}

class Comparison {
 public:
  explicit Comparison(const DiffRequest& request)
      : a_(open_everywhere(request.files[0])),
        b_(open_everywhere(request.files[1])),
        exact_(!request.tolerance),
        tolerance_(request.tolerance.value_or(0)) {}

  bool equal(const std::vector<std::string>& chosen) {
    if (!same_grid()) return false;
    std::set<std::string> names(chosen.begin(), chosen.end());
    if (chosen.empty()) {
      compare_metadata();
      for (const StoredFile* file : {&a_, &b_}) {
        for (const FieldInfo& field : file->info().fields) names.insert(field.name);
        for (const ParticlesInfo& set : file->info().particles) names.insert(set.name);
      }
    }
    for (const std::string& name : names) {
      const bool are_particles = set_in(a_, name) != nullptr || set_in(b_, name) != nullptr;
      if (are_particles) compare_particles(name);
      if (!are_particles || part_of(a_, name) || part_of(b_, name)) compare_field(name);
    }
    return equal_;
  }

 private:
  template <class... Parts>
  void differ(const Parts&... parts) {
    say(parts...);
    equal_ = false;
  }

  bool same_grid() {
    const FileInfo& a = a_.info();
    const FileInfo& b = b_.info();
    if (a.cells != b.cells) {
      differ("the grids have ", size_text(a.cells), " and ", size_text(b.cells), " cells");
      return false;
    }
    for (int axis = 0; axis < 3; ++axis) {
      if (a.periodic[axis] != b.periodic[axis])
        differ("the ", axis_names[axis], " axis is periodic in one grid only");
      const GridAxis along(axis, a.faces[axis], a.periodic[axis]);
      if (const std::optional<Index> face = along.first_other_face(b.faces[axis])) {
        differ("the grids have face ", *face, " along ", axis_names[axis], " at ",
               a.faces[axis][*face], " and ", b.faces[axis][*face]);
      }
    }
    return equal_;
  }

  [[nodiscard]] bool near(const UserValue& a, const UserValue& b) const {
    const auto reals_near = [&](double x, double y) { return distance({x}, {y}) <= tolerance_; };
    if (a.index() != b.index()) return false;
    if (const auto* real = std::get_if<double>(&a)) return reals_near(*real, std::get<double>(b));
    if (const auto* reals = std::get_if<std::vector<double>>(&a))
      return std::ranges::equal(*reals, std::get<std::vector<double>>(b), reals_near);
    return a == b;
  }

  void compare_metadata() {
    const FileInfo& a = a_.info();
    const FileInfo& b = b_.info();
    if (a.step != b.step) {
      say("the steps are ", a.step, " and ", b.step);
      // With a tolerance, runs with different time steps may be compared.
      if (exact_) equal_ = false;
    }
    if (!near(a.time, b.time)) differ("the times are ", a.time, " and ", b.time);
    UserData all = a.user;
    all.insert(b.user.begin(), b.user.end());
    for (const auto& [name, value] : all) {
      if (name.starts_with("halocart.")) continue;  // how a run was driven, and not its state
      if (!a.user.contains(name) || !b.user.contains(name)) {
        differ("user ", name, ": only in ", quoted((a.user.contains(name) ? a_ : b_).path()));
      } else if (!near(value, b.user.at(name))) {
        differ("user ", name, ": ", user_text(value), " and ", user_text(b.user.at(name)));
      }
    }
  }

  void compare_field(const std::string& name) {
    const std::optional<Part> a = part_of(a_, name);
    const std::optional<Part> b = part_of(b_, name);
    if (!a && !b) choose_in(a_, name);  // which throws the reason
    if (!a || !b) return differ(name, ": only in ", quoted((a ? a_ : b_).path()));
    const auto form = [](const Part& part) {
      const FieldInfo& field = part.field;
      const int scalars = info(field.type).scalars;
      return text(size_text(field.count), " values of ", part.count / scalars,
                  scalars == 2 ? " complex" : " real", " at location ", name_of(field.location),
                  " from index ", field.first, " with stride ", field.stride);
    };
    if (form(*a) != form(*b)) return differ(name, ": ", form(*a), ", and ", form(*b));
    a_.verify(MPI_COMM_WORLD, a->field);
    b_.verify(MPI_COMM_WORLD, b->field);
    report(name, *a, b->field, measure(*a, *b));
  }

  void compare_particles(const std::string& name) {
    const ParticlesInfo* a = set_in(a_, name);
    const ParticlesInfo* b = set_in(b_, name);
    if (a == nullptr || b == nullptr)
      return differ(name, ": only in ", quoted((a != nullptr ? a_ : b_).path()));
    const auto form = [](const ParticlesInfo& set) {
      std::vector<std::string> names(set.columns.size());
      std::ranges::transform(set.columns, names.begin(), name_in_set);
      return text(set.count, " particles with ", quoted_list(names), " (", set.lost, " lost)");
    };
    if (form(*a) != form(*b)) return differ(name, ": ", form(*a), ", and ", form(*b));
    for (std::size_t n = 0; n < a->columns.size(); ++n) {
      a_.verify(MPI_COMM_WORLD, a->columns[n]);
      b_.verify(MPI_COMM_WORLD, b->columns[n]);
    }
    const auto ids = std::ranges::find(a->columns, "id", name_in_set) - a->columns.begin();
    if (a->columns[ids].checksum != b->columns[ids].checksum)
      return differ(name, ": the ids differ");
    for (std::size_t n = 0; n < a->columns.size(); ++n) {
      const Difference found = measure({a->columns[n], 0, 1}, {b->columns[n], 0, 1});
      if (found.largest == 0) continue;
      const Box place{{found.place, 0, 0}, {found.place + 1, 1, 1}};
      say(name, ".", name_in_set(a->columns[n]), ": ", found.beyond, " of ", a->count,
          " numbers differ", exact_ ? "" : text(" by more than ", tolerance_),
          "; the largest difference is ", found.largest, " at id ",
          value_text(a_.read_exactly(a->columns[ids], place).at(0), ValueType::int64));
      if (found.beyond > 0) equal_ = false;
    }
    if (have_same_checksums(a->columns, b->columns)) say(name, ": equal");
  }

  [[nodiscard]] Difference measure(const Part& a, const Part& b) const {
    Difference own;
    const Index a_width = numbers_per_point(a.field);
    const Index b_width = numbers_per_point(b.field);
    for_own_pieces(a_width > b_width ? a.field : b.field, [&](const Box& piece) {
      const std::vector<StoredNumber> xs = a_.read_exactly(a.field, piece);
      const std::vector<StoredNumber> ys = b_.read_exactly(b.field, piece);
      Index place = offset_of(piece.lower, dense_strides(a.field.count)) * a.count;
      for (Index point = 0; point < piece.count(); ++point) {
        for (int n = 0; n < a.count; ++n, ++place) {
          const StoredNumber& x = xs[point * a_width + a.first + n];
          const StoredNumber& y = ys[point * b_width + b.first + n];
          const double apart = distance(x, y);
          own.beyond += apart > tolerance_ ? 1 : 0;
          if (apart > own.largest) own = {own.beyond, apart, place, {x, y}};
        }
      }
    });
    Difference all;
    for (const Difference& part : from_all(own)) {
      const Index beyond = all.beyond + part.beyond;
      if (part.largest > all.largest) all = part;
      all.beyond = beyond;
    }
    return all;
  }

  void report(const std::string& name, const Part& part, const FieldInfo& b,
              const Difference& found) {
    if (found.largest == 0) return say(name, ": equal");
    const FieldInfo& a = part.field;
    const int width = part.count;
    Index rest = found.place / width;
    Index3 index{};
    Point position{};
    for (int axis = 0; axis < 3; ++axis) {
      index[axis] = a.first[axis] + rest % a.count[axis] * a.stride[axis];
      position[axis] = a_.coordinates(a, axis)[rest % a.count[axis]];
      rest /= a.count[axis];
    }
    say(name, ": ", found.beyond, " of ", Box{{}, a.count}.count() * width, " numbers differ",
        exact_ ? "" : text(" by more than ", tolerance_), "; the largest difference is ",
        found.largest,
        width > 1 ? text(" in ", series_of(a)[part.first + found.place % width]) : "", " at index ",
        index, ", position ", position, ": ", value_text(found.values[0], a.type), " and ",
        value_text(found.values[1], b.type));
    if (found.beyond > 0) equal_ = false;
  }

  StoredFile a_;
  StoredFile b_;
  bool exact_;
  double tolerance_;
  bool equal_ = true;
};

}  // namespace

int diff(const DiffRequest& request) {
  if (!(request.tolerance.value_or(0) >= 0))
    throw app::detail::UsageError(
        text("--tolerance must be 0 or more, but is ", *request.tolerance));
  // As with diff(1), status 1 means a difference, and 2 that the files could not be compared.
  const bool equal = blaming_input([&] { return Comparison(request).equal(request.fields); });
  say(!equal              ? "The files differ."
      : request.tolerance ? "The files agree within the tolerance."
                          : "The files are equal.");
  return equal ? 0 : 1;
}

}  // namespace halocart::tool
