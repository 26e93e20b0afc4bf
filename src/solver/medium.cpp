#include "solver/medium.hpp"

#include <cmath>

#include <halocart/stencil/apply.hpp>

#include "field/host_copies.hpp"
#include "solver/smoothing.hpp"

namespace halocart {
namespace detail {
namespace {

FaceFields face_fields(const Grid& grid, const std::string& name) {
  return {Field<double>(grid, name + " on x faces", {.location = Location::x_face}),
          Field<double>(grid, name + " on y faces", {.location = Location::y_face}),
          Field<double>(grid, name + " on z faces", {.location = Location::z_face})};
}

struct Copied {
  double least;
  bool has_changed;
};

/// Throws Error unless the values are finite, and above 0 or else `may_be_zero`.
Copied copy_coefficient(const char* name, const Field<double>& from, const Field<double>& to,
                        bool may_be_zero) {
  if (from.grid() != to.grid() || from.location() != to.location() || from.components() != 1) {
    fail("the solver's ", name, " needs one component at location ", name_of(to.location()),
         " on the solver's grid, which field '", from.name(), "' is not");
  }
  double least = 0;
  double change = 0;
  reduce(
      "halocart coefficient", read(from), update(to), min_into(least), max_into(change),
      KOKKOS_LAMBDA(In<double> given, Out<double> kept, Out<double> low, Out<double> differs) {
        low() = given() + 0 * given();  // NaN for an infinite one
        differs() = given() == kept() ? 0 : 1;
        kept() = given();
      });
  if (least > 0 || (may_be_zero && least == 0)) return {least, change > 0};
  fail("the solver's ", name, " must be finite and ", may_be_zero ? "0 or more" : "above 0",
       ", but field '", from.name(), "' has ",
       std::isnan(least) ? "NaN or infinite values" : text("values down to ", least));
}

/// Two half cells conduct in series. Beyond a wall, `cells` must have its mirror image.
template <int A>
void take_harmonic_means(const Field<double>& cells, const Field<double>& faces) {
  apply(
      "halocart harmonic means", read(cells, star(1)), write(faces), position(),
      KOKKOS_LAMBDA(In<double> beta, Out<double> mean, Position p) {
        const Position::Along along = p.along(A);
        mean() =
            (along.lower + along.upper) / (along.lower / beta.along(A, -1) + along.upper / beta());
      });
}

void take_harmonic_means(const Field<double>& cells, const FaceFields& faces) {
  take_harmonic_means<0>(cells, faces[0]);
  take_harmonic_means<1>(cells, faces[1]);
  take_harmonic_means<2>(cells, faces[2]);
}

/// What becomes of the couplings at the two ends of an axis.
struct AxisEnds {
  AxisEnds(const GridAxis& axis, const std::array<double, 2>& leaks)
      : last(axis.cells() - 1),
        joined(axis.periodic() && last > 0 ? 1 : 0),
        lower_leak(leaks[0]),
        upper_leak(leaks[1]) {}

  /// The part that leads to the value 0.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double ground(Index i, double lower,
                                                          double upper) const {
    return (i == 0 ? lower_leak : 0) * lower + (i == last ? upper_leak : 0) * upper;
  }
  /// The part that leads to other cells.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double edges(Index i, double lower,
                                                         double upper) const {
    return (i == 0 ? joined : 1) * lower + (i == last ? joined : 1) * upper;
  }

  Index last;
  double joined, lower_leak, upper_leak;
};

/// Returns the integral of what leads to the value 0.
double invert_diagonal(const Conduction& a, const std::array<AxisEnds, 3>& ends,
                       const Field<double>& inverse) {
  const AxisEnds x = ends[0];
  const AxisEnds y = ends[1];
  const AxisEnds z = ends[2];
  double total = 0;
  reduce(
      "halocart diagonal", write(inverse), position(), sum_into(total),
      KOKKOS_LAMBDA(Out<double> out, Position p, Out<double> term) {
        const Couplings c = a.couplings(p);
        const double ground = c.shift + x.ground(p.i, c.lower[0], c.upper[0]) +
                              y.ground(p.j, c.lower[1], c.upper[1]) +
                              z.ground(p.k, c.lower[2], c.upper[2]);
        const double diagonal = ground + x.edges(p.i, c.lower[0], c.upper[0]) +
                                y.edges(p.j, c.lower[1], c.upper[1]) +
                                z.edges(p.k, c.lower[2], c.upper[2]);
        out() = (diagonal > 0 ? 1 : 0) / (diagonal > 0 ? diagonal : 1);
        term() = ground * (p.dx * p.dy * p.dz);
      });
  return total;
}

Conduction::Values values_of(const Field<double>& field) {
  const Strides& steps = field.strides();
  return {reinterpret_cast<const double*>(state_of(field).storage.origin),
          -offset_of(field.block().lower, steps), steps[1], steps[2]};
}

/// For the host. `copy` takes them where the field is on a device.
Conduction::Values values_of(const Field<double>& field, std::vector<double>& copy) {
  if (!fields_on_device()) return values_of(field);
  const Box global = grown(field.block(), {1, 1, 1});
  const Box local = grown(state_of(field).layout.own, {1, 1, 1});
  const Strides steps = dense_strides(local.extents());
  copy.resize(local.count());
  download(state_of(field), local, copy.data(), steps);
  return {copy.data(), -offset_of(global.lower, steps), steps[1], steps[2]};
}

/// The block's cells as the nodes of a network.
class CellNodes {
 public:
  CellNodes(const GridState& grid, const Conduction& a, const std::array<AxisEnds, 3>& ends)
      : grid_(grid),
        a_(a),
        ends_(ends),
        names_(grid.geometry.cells()),
        block_(grid.geometry.split.block(grid.part)),
        steps_(dense_strides(block_.extents())) {
    keys.reserve(block_.count());
    loop_over(block_, [&](Index i, Index j, Index k) { keys.push_back(names_.of(i, j, k)); });
  }

  [[nodiscard]] Index3 local_index(std::int32_t node) const {
    return relative_to(names_.cell(keys[node]), block_.lower);
  }

  double read(std::int32_t node, std::vector<Edge>& edges) const {
    const Index3 cell = names_.cell(keys[node]);
    const Couplings c = a_.couplings({.i = cell[0], .j = cell[1], .k = cell[2]});
    double volume = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const std::vector<double>& faces = grid_.geometry.axes[axis].faces();
      volume *= faces[cell[axis] + 1] - faces[cell[axis]];
    }
    double ground = c.shift;
    const std::array key_steps{names_.of(1, 0, 0), names_.of(0, 1, 0), names_.of(0, 0, 1)};
    for (int axis = 0; axis < 3; ++axis) {
      const Index i = cell[axis];
      const AxisEnds& ends = ends_[axis];
      const auto add = [&](Index to, double coupling) {
        const bool is_own = to >= block_.lower[axis] && to < block_.upper[axis];
        Edge& edge = edges.emplace_back();
        edge.key = keys[node] + (to - i) * key_steps[axis];
        edge.rank = is_own ? grid_.rank : -1;
        edge.node = is_own ? static_cast<std::int32_t>(node + (to - i) * steps_[axis]) : -1;
        edge.weight = coupling * volume;
      };
      ground += ends.ground(i, c.lower[axis], c.upper[axis]);
      if (i > 0 || ends.joined > 0) add(i > 0 ? i - 1 : ends.last, c.lower[axis]);
      if (i < ends.last || ends.joined > 0) add(i < ends.last ? i + 1 : 0, c.upper[axis]);
    }
    return ground * volume;
  }

  std::vector<NodeKey> keys;

 private:
  const GridState& grid_;
  Conduction a_;
  std::array<AxisEnds, 3> ends_;
  NodeKeys names_;
  Box block_;
  Strides steps_;
};

void relax(const Conduction& a, double factor, const Field<double>& inverse,
           const Field<double>& rhs, const Field<double>& last, const Field<double>& next) {
  apply(
      "halocart relax", read(inverse), read(rhs), read(last, star(1)), write(next), position(),
      KOKKOS_LAMBDA(In<double> d, In<double> b, In<double> x, Out<double> out, Position p) {
        out() = x() + factor * d() * (b() - a.couplings(p)(x));
      });
}

}  // namespace

Medium::Medium(const Grid& grid)
    : rhs(grid, "solver rhs", {.halo = 0}),
      solution(grid, "solver solution"),
      scratch(grid, "solver scratch"),
      grid_(grid),
      faces_(face_fields(grid, "solver beta")),
      inverse_diagonal_(grid, "solver diagonal", {.halo = 0}) {
  // Nodes, edges and places are counted in 32 bits.
  const Index largest = Box{{}, state_of(grid).geometry.split.largest()}.count();
  if (largest > 250'000'000)
    fail("the solver takes coefficients that vary on up to 2.5e8 cells a rank, but one has ",
         largest, "; use more ranks");
  or_abort([&] {
    tables_.fill(state_of(grid).geometry.axes, {}, 1);
    zeros_.values.resize(grid.cells()[0]);
    zeros_.publish();
  });
}

bool Medium::take_beta(const Conductivity& beta) {
  const Source last = std::exchange(source_, Source::nothing);  // in case of an Error
  bool has_changed = false;
  if (const auto* faces = std::get_if<FaceFields>(&beta)) {
    least_beta_ = HUGE_VAL;
    for (int axis = 0; axis < 3; ++axis) {
      const Copied copied = copy_coefficient("beta", (*faces)[axis], faces_[axis], false);
      least_beta_ = std::min(least_beta_, copied.least);
      has_changed |= copied.has_changed;
    }
    source_ = Source::faces;
  } else if (const auto* cells = std::get_if<Field<double>>(&beta)) {
    if (!cells_) cells_.emplace(grid_, "solver beta");
    const Copied copied = copy_coefficient("beta", *cells, *cells_, false);
    least_beta_ = copied.least;
    has_changed = copied.has_changed || last != Source::cells;
    if (has_changed) take_harmonic_means(*cells_, faces_);
    source_ = Source::cells;
  } else {
    has_changed = std::exchange(least_beta_, std::get<double>(beta)) != std::get<double>(beta) ||
                  last != Source::number;
    for (int axis = 0; axis < 3 && has_changed; ++axis) faces_[axis].fill(least_beta_);
    source_ = Source::number;
  }
  return has_changed || last != source_;
}

void Medium::prepare(const Coefficients& given, const WallLeaks& leaks) {
  bool fits = std::exchange(is_ready_, false) && given.shift == shift_ && leaks == leaks_ &&
              given.sigma.has_value() == sigma_.has_value();
  shift_ = given.shift;
  leaks_ = leaks;
  if (take_beta(given.beta)) fits = false;
  if (given.sigma) {
    if (!sigma_) sigma_.emplace(grid_, "solver sigma");
    if (copy_coefficient("sigma", *given.sigma, *sigma_, true).has_changed) fits = false;
  } else {
    sigma_.reset();
  }
  if (!fits) make_levels();
  is_ready_ = true;
}

Conduction Medium::conduction() const {
  // Not a conditional expression, on which nvcc 12 crashes here.
  Conduction::Values sigma{zeros_.device(), 0, 0, 0};
  if (sigma_) sigma = values_of(*sigma_);
  return {tables_.with_shift(shift_), values_of(faces_[0]), values_of(faces_[1]),
          values_of(faces_[2]), sigma};
}

void Medium::make_levels() {
  const GridState& grid = state_of(grid_);
  const Axes& axes = grid.geometry.axes;
  const std::array ends{AxisEnds(axes[0], leaks_[0]), AxisEnds(axes[1], leaks_[1]),
                        AxisEnds(axes[2], leaks_[2])};
  network_.reset();
  exchange_halos(faces_[0], faces_[1], faces_[2]);
  absorption_ = invert_diagonal(conduction(), ends, inverse_diagonal_);
  for (const GridAxis& axis : axes) absorption_ /= axis.upper() - axis.lower();

  std::array<std::vector<double>, 4> copies;
  Conduction::Values sigma{zeros_.values.data(), 0, 0, 0};
  if (sigma_) sigma = values_of(*sigma_, copies[3]);
  const CellNodes nodes(grid,
                        {tables_.with_shift(shift_, true), values_of(faces_[0], copies[0]),
                         values_of(faces_[1], copies[1]), values_of(faces_[2], copies[2]), sigma},
                        ends);
  const auto read = [&](std::int32_t node, std::vector<Edge>& edges) {
    return nodes.read(node, edges);
  };
  const Strides steps = scratch.strides();
  const LevelCells cells(grid);
  network_.emplace(
      grid, Nodes{nodes.keys, read},
      [&](std::int32_t node) {
        return static_cast<std::int32_t>(offset_of(nodes.local_index(node), steps));
      },
      cells, cells.count());
}

void Medium::cycle() {
  const Conduction a = conduction();
  const double first = relaxations[0];
  apply(
      "halocart relax", read(inverse_diagonal_), read(rhs), write(scratch),
      KOKKOS_LAMBDA(In<double> d, In<double> b, Out<double> out) { out() = first * d() * b(); });
  relax(a, relaxations[1], inverse_diagonal_, rhs, scratch, solution);
  apply(
      "halocart residual", read(rhs), read(solution, star(1)), write(scratch), position(),
      KOKKOS_LAMBDA(In<double> b, In<double> x, Out<double> out, Position p) {
        out() = (b() - a.couplings(p)(x)) * (p.dx * (p.dy * p.dz));
      });
  network_.value().correct(reinterpret_cast<const double*>(state_of(scratch).storage.origin),
                           reinterpret_cast<double*>(state_of(solution).storage.origin));
  after_write(state_of(solution));
  relax(a, relaxations[0], inverse_diagonal_, rhs, solution, scratch);
  relax(a, relaxations[1], inverse_diagonal_, rhs, scratch, solution);
}

}  // namespace detail

FaceFields harmonic_means(const Field<double>& cells) {
  const Field<double> mirrored(cells.grid(), cells.name());
  detail::copy_coefficient("beta", cells, mirrored, false);
  FaceFields faces = detail::face_fields(cells.grid(), cells.name());
  detail::take_harmonic_means(mirrored, faces);
  return faces;
}

}  // namespace halocart
