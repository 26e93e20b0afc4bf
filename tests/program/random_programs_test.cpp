// Random programs, under random plans, against the free calls.

#include <random>

#include "grid/grid_state.hpp"
#include "support/counters.hpp"
#include "support/mpi_test.hpp"

namespace {

using Random = std::mt19937;

int from(Random& random, Index low, Index high) {
  return static_cast<int>(low + random() % (high - low + 1));
}

/// Reads every offset of a shape, each with a weight of its own.
struct Reader {
  explicit Reader(const hc::Shape& shape)
      : lower{{shape.lower[0], shape.lower[1], shape.lower[2]}},
        upper{{shape.upper[0], shape.upper[1], shape.upper[2]}},
        diagonals(shape.diagonals) {}

  KOKKOS_INLINE_FUNCTION double operator()(const hc::In<double>& f) const {
    double total = 0;
    double weights = 0;
    for (int k = lower[2]; k <= upper[2]; ++k) {
      for (int j = lower[1]; j <= upper[1]; ++j) {
        for (int i = lower[0]; i <= upper[0]; ++i) {
          if (!diagonals && hc::detail::is_diagonal(i, j, k)) continue;
          const double weight = 30 + i + 3 * j + 7 * k;
          total += weight * f(i, j, k);
          weights += weight;
        }
      }
    }
    return total / weights;
  }

  Kokkos::Array<int, 3> lower, upper;
  bool diagonals;
};

/// It has no member of 8 bytes, so none of its bytes can look like an address.
struct Mix {
  Reader first, second;
  int components;
  bool updates;

  KOKKOS_INLINE_FUNCTION void operator()(hc::In<double> a, hc::In<double> b, hc::Out<double> out,
                                         hc::Position p, double shift) const {
    for (int c = 0; c < components; ++c) {
      out[c]() = 0.6 * first(a[c]) - 0.3 * second(b[components - 1 - c]) +
                 (updates ? 0.2 * out[c]() : 0) + shift * p.y + noise_at(p.i, p.j, p.k, c);
    }
  }
};

struct Shifted {
  Mix mix;
  double shift;

  KOKKOS_INLINE_FUNCTION void operator()(hc::In<double> a, hc::In<double> b, hc::Out<double> out,
                                         hc::Position p) const {
    mix(a, b, out, p, shift);
  }
};

struct Terms {
  Reader reader;

  KOKKOS_INLINE_FUNCTION void operator()(hc::In<double> f, hc::Out<double> sum,
                                         hc::Out<double> highest) const {
    sum() = highest() = reader(f);
  }
};

double shift_of(std::int64_t round) { return static_cast<double>(round % 7) / 8; }

/// A grid, fields, and a step that is both a Program and a list of free calls. The same seed makes
/// the same one.
class World {
 public:
  World(MPI_Comm comm, Ranks ranks, unsigned seed)
      : random_(seed), grid_(random_grid(comm, ranks)), program_(grid_) {
    const int rounds = from(random_, 2, 6);
    state().thresholds.time_tile = {rounds, from(random_, 1, 9), from(random_, 1, 3)};
    state().thresholds.cache_bytes = from(random_, 0, 1) == 0 ? 0 : Index{1} << 40U;
    // Two pairs that can be swapped, each field with walls of its own.
    const int components = from(random_, 1, 2);
    for (int pair = 0; pair < 2; ++pair) {
      const hc::Location location =
          all_locations[from(random_, 0, 2) == 0 ? 0 : from(random_, 0, 7)];
      for (const char* name : {"first", "second"}) {
        fields_.emplace_back(grid_, name, hc::FieldOptions{2, location, components});
        set_walls(fields_.back());
        fields_.back().fill(Noise{});
      }
    }
    add_stencil();
    for (int stages = from(random_, 1, 6); stages > 0; --stages) add_stage();
  }

  void run_program(Index rounds) { program_.run(rounds); }
  void run_free_calls(Index rounds) {
    for (const Index end = round_ + rounds; round_ < end; ++round_) {
      for (const auto& [call, when] : calls_) {
        if (round_ % when.period == when.remainder) call(round_);
      }
    }
  }

  /// All that the callbacks got, all values, and what a stencil reads from the ghosts afterwards.
  [[nodiscard]] std::vector<double> outcome() const {
    std::vector<double> all = results_;
    for (const hc::Field<double>& field : fields_) {
      std::ranges::copy(all_values(field), std::back_inserter(all));
      double highest = 0;
      hc::reduce("ghosts", hc::read(field, hc::box(1)), hc::sum_into(all.emplace_back()),
                 hc::max_into(highest), Terms{Reader(hc::box(1))});
    }
    return all;
  }

  [[nodiscard]] hc::detail::GridState& state() const { return hc::detail::state_of(grid_); }

 private:
  hc::Grid random_grid(MPI_Comm comm, Ranks ranks) {
    hc::GridOptions options{.ranks = ranks};
    for (int axis = 0; axis < 3; ++axis) {
      options.periodic[axis] = from(random_, 0, 2) == 0;
      const bool thin = ranks[axis] == 1 && from(random_, 0, 7) == 0;
      options.cells[axis] =
          thin ? from(random_, 1, 3)
               : ranks[axis] * from(random_, 4, axis == 0 ? 9 : 17) + from(random_, 0, 1);
    }
    if (from(random_, 0, 9) == 0) options.cells[0] += 32;
    options.y = [](double s) { return (s + s * s) / 2; };
    return {comm, options};
  }

  void set_walls(const hc::Field<double>& field) {
    for (int n = 0; n < 6; ++n) {
      const double g = from(random_, -9, 9) / 8.0;
      const auto varying = [g](hc::Position p) { return g + p.x - p.y * p.z; };
      const auto wall = static_cast<hc::Wall>(n);
      const int kind = grid_.periodic()[n / 2] ? -1 : from(random_, 0, 4);
      if (kind == 0) field.set_boundary(hc::dirichlet(g), wall);
      if (kind == 1) field.set_boundary(hc::dirichlet(varying), wall, 0);
      if (kind == 2) field.set_boundary(hc::neumann(g), wall);
      if (kind == 3) field.set_boundary(hc::neumann(varying), wall);
    }
  }

  hc::Shape random_shape() {
    hc::Shape shape;
    const int radius = std::max(from(random_, 0, 4) - 1, 0) % 2 + from(random_, 0, 1);
    for (int axis = 0; axis < 3; ++axis) {
      shape.lower[axis] = -from(random_, 0, radius);
      shape.upper[axis] = from(random_, 0, radius);
    }
    shape.diagonals = from(random_, 0, 2) == 0;
    return shape;
  }

  hc::Box random_box(const hc::Field<double>& field) {
    hc::Box box = field.domain();
    if (from(random_, 0, 2) != 0) return box;
    for (int axis = 0; axis < 3; ++axis) {
      box.lower[axis] = from(random_, 0, box.upper[axis] / 2);
      box.upper[axis] = from(random_, box.upper[axis] / 2 + 1, box.upper[axis]);
    }
    return box;
  }

  hc::Every random_every() {
    const int period = from(random_, 0, 3) == 0 ? from(random_, 2, 4) : 1;
    return hc::every(period, from(random_, 0, period - 1));
  }

  /// Some lie on faces, walls and the borders of blocks.
  hc::Probes random_probes() {
    std::vector<hc::Point> points(from(random_, 0, 40));
    for (hc::Point& point : points) {
      for (int axis = 0; axis < 3; ++axis) {
        const std::vector<double>& faces = grid_.faces(axis);
        point[axis] = from(random_, 0, 3) == 0 ? faces[from(random_, 0, std::ssize(faces) - 1)]
                                               : from(random_, 0, 100) / 100.0;
      }
    }
    return {grid_, points, {.interpolation = static_cast<hc::Interpolation>(from(random_, 0, 2))}};
  }

  const hc::Field<double>& any_field() { return fields_[from(random_, 0, 3)]; }

  void add_stage() {
    const int kind = from(random_, 0, 14);
    if (kind < 4) return add_stencil();
    if (kind < 7) return add_swap();
    if (kind < 9) return add_injection();
    if (kind < 12) return add_sample();
    kind < 14 ? add_reduction() : add_call();
  }

  void add_stencil() {
    const int target = from(random_, 0, 3);
    const hc::Field<double>& out = fields_[target];
    const hc::Field<double>& a = fields_[(target + from(random_, 1, 3)) % 4];
    const hc::Field<double>& b = fields_[(target + from(random_, 1, 3)) % 4];
    const std::array shapes{random_shape(), random_shape()};
    const Mix mix{Reader(shapes[0]), Reader(shapes[1]), out.components(), from(random_, 0, 1) == 1};
    const hc::Box box = random_box(out);
    const hc::Every when = random_every();
    const std::string label = "mix " + std::to_string(calls_.size());
    const auto add = [&](const auto& written) {
      program_.apply(label, box, hc::read(a, shapes[0]), hc::read(b, shapes[1]), written,
                     hc::position(), hc::per_round(shift_of), mix, when);
      calls_.emplace_back(
          [=](std::int64_t n) {
            hc::apply(label, box, hc::read(a, shapes[0]), hc::read(b, shapes[1]), written,
                      hc::position(), Shifted{mix, shift_of(n)});
          },
          when);
    };
    mix.updates ? add(hc::update(out)) : add(hc::write(out));
  }

  void add_swap() {
    const int first = from(random_, 0, 3);
    const hc::Every when = random_every();
    program_.swap_values(fields_[first], fields_[first ^ 1], when);
    calls_.emplace_back(
        [this, first](std::int64_t) { hc::swap_values(fields_[first], fields_[first ^ 1]); }, when);
  }

  void add_injection() {
    const hc::Field<double>& field = any_field();
    const hc::Probes sources = random_probes();
    const hc::Every when = random_every();
    const auto set = [](std::int64_t n, std::span<double> amounts) {
      for (Index m = 0; m < std::ssize(amounts); ++m) amounts[m] = noise_at(m, n % 100, 0);
    };
    const hc::Field<double>& other = fields_[(&field - fields_.data()) ^ 1];
    const bool scaled = field.components() == 1 && from(random_, 0, 1) == 1;
    scaled ? program_.inject(sources, field, other, set, when)
           : program_.inject(sources, field, set, when);
    calls_.emplace_back(
        [=](std::int64_t n) {
          std::vector<double> amounts(sources.points().size() * field.components());
          set(n, amounts);
          scaled ? sources.inject(field, amounts, other) : sources.inject(field, amounts);
        },
        when);
  }

  void add_sample() {
    const std::vector<hc::AnyField> fields{any_field(), any_field()};
    const hc::Probes probes = random_probes();
    const hc::Every when = random_every();
    const auto note = [this](std::int64_t n, std::span<const double> values) {
      results_.push_back(static_cast<double>(n));
      results_.insert(results_.end(), values.begin(), values.end());
    };
    const bool owned = from(random_, 0, 1) == 1;
    owned ? program_.sample_owned(probes, fields, note, when)
          : program_.sample(probes, fields, note, when);
    calls_.emplace_back(
        [=](std::int64_t n) {
          note(n, owned ? probes.sample_owned(fields) : probes.sample(fields));
        },
        when);
  }

  void add_reduction() {
    const hc::Field<double>& field = any_field();
    const hc::Shape shape = random_shape();
    const hc::Box box = random_box(field);
    const auto axis = static_cast<hc::Axis>(from(random_, 0, 2));
    const hc::Every when = random_every();
    const auto note = [this](std::int64_t) {
      results_.push_back(sum_);
      results_.insert(results_.end(), profile_.begin(), profile_.end());
    };
    program_.reduce("terms", box, hc::read(field, shape), hc::sum_into(sum_),
                    hc::max_into(profile_, axis), Terms{Reader(shape)}, note, when);
    calls_.emplace_back(
        [=, this](std::int64_t n) {
          hc::reduce("terms", box, hc::read(field, shape), hc::sum_into(sum_),
                     hc::max_into(profile_, axis), Terms{Reader(shape)});
          note(n);
        },
        when);
  }

  void add_call() {
    const auto change = [this, field = any_field()](std::int64_t) {
      results_.push_back(hc::sum(field));
      set_walls(field);
    };
    program_.call(change, hc::every(5, 2));
    calls_.emplace_back(change, hc::every(5, 2));
  }

  Random random_;
  hc::Grid grid_;
  std::vector<hc::Field<double>> fields_;
  hc::Program program_;
  std::vector<std::pair<std::function<void(std::int64_t)>, hc::Every>> calls_;
  Index round_ = 0;
  std::vector<double> results_;
  double sum_ = 0;
  std::vector<double> profile_;
};

/// Returns whether there were tiles.
bool expect_same_as_free_calls(MPI_Comm comm, Ranks ranks, unsigned seed) {
  World programmed(comm, ranks, seed);
  World called(comm, ranks, seed);
  const std::array<Index, 2> rounds{5, seed % 16 == 0 ? 70 : 4 + seed % 5};
  const Counters with_program = Counters::during([&] {
    for (const Index count : rounds) programmed.run_program(count);
  });
  const Counters with_calls =
      Counters::during([&] { called.run_free_calls(rounds[0] + rounds[1]); });
  EXPECT_TRUE(all_same_bits(programmed.outcome(), called.outcome()));
  EXPECT_LE(with_program.messages, with_calls.messages);
  return programmed.state().passes > 0;
}

MPI_TEST(RandomPrograms, EqualTheirFreeCallsBitForBit, {1, 1, 1}, {2, 1, 1}, {1, 3, 1}, {1, 1, 2},
         {2, 2, 2}) {
  const int size = ranks[0] * ranks[1] * ranks[2];
  const char* factor = std::getenv("HALOCART_TEST_EFFORT");
  const int cases = (factor != nullptr ? std::stoi(factor) : 1) * 40 / size;
  int tiled = 0;
  for (int n = 0; n < cases; ++n) {
    const unsigned seed = 100'000 * (ranks[0] + 2 * ranks[1] + 4 * ranks[2]) + n;
    SCOPED_TRACE(seed);
    tiled += expect_same_as_free_calls(comm, ranks, seed) ? 1 : 0;
  }
  if (!hc::detail::fields_on_device()) {
    EXPECT_GE(tiled, cases * 3 / 4);
  }
}

}  // namespace
