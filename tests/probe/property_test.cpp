// Random grids, fields and points, the same on every rank. RapidCheck would shrink on one rank
// alone, so these draw from a seeded generator.

#include <cmath>
#include <numeric>
#include <random>

#include "support/walls.hpp"

namespace {

class Case {
 public:
  Case(int seed, Ranks ranks) : generator_(seed), seed_(seed) {
    probes.interpolation = static_cast<hc::Interpolation>(below(3));
    const int halo = probes.interpolation == hc::Interpolation::cubic ? 2 : 1;
    field = {.halo = halo, .location = all_locations[below(8)], .components = 1 + below(2)};
    for (int axis = 0; axis < 3; ++axis) {
      grid.cells[axis] = (ranks[axis] == 1 ? 1 : ranks[axis] * halo) + below(4);
      grid.lower[axis] = 0.1 * below(30) - 1.5;
      grid.upper[axis] = grid.lower[axis] + 0.1 * (1 + below(30));
      grid.periodic[axis] = below(2) == 1;
    }
    if (below(2) == 1) grid.y = [](double s) { return s + s * s; };
    const hc::Grid whole(MPI_COMM_SELF, grid);
    points.resize(60);
    for (hc::Point& point : points) {
      for (int axis = 0; axis < 3; ++axis)
        point[axis] = coordinate(whole.faces(static_cast<hc::Axis>(axis)), grid.periodic[axis]);
    }
    amounts.resize(points.size() * field.components);
    for (double& amount : amounts) amount = fraction() - 0.5;
  }

  template <class T>
  [[nodiscard]] hc::Field<T> noisy_field(MPI_Comm comm, Ranks ranks, double wall_scale = 1) const {
    hc::GridOptions options = grid;
    options.ranks = ranks;
    hc::Field<T> u(hc::Grid(comm, options), "u", field);
    set_random_walls(u, seed_, wall_scale);
    u.fill(Noise{});
    return u;
  }

  hc::GridOptions grid;
  hc::FieldOptions field;
  hc::ProbeOptions probes;
  std::vector<hc::Point> points;
  std::vector<double> amounts;

 private:
  int below(std::size_t count) { return static_cast<int>(generator_() % count); }
  double fraction() { return std::uniform_real_distribution<double>(0, 1)(generator_); }

  /// Mostly on a face, or one ulp off it; else on a centre or anywhere.
  double coordinate(const std::vector<double>& faces, bool periodic) {
    const int cell = below(faces.size() - 1);
    const double part = std::array{0.0, 0.0, 1.0, 1.0, 0.5, fraction()}[below(6)];
    const double laps = periodic && below(4) == 0 ? below(5) - 2 : 0;
    const double x =
        std::lerp(faces[cell], faces[cell + 1], part) + laps * (faces.back() - faces.front());
    return std::nextafter(x, x + (below(3) - 1));
  }

  std::mt19937_64 generator_;
  unsigned seed_;
};

template <class T>
void expect_the_bits_of_one_rank(MPI_Comm comm, Ranks ranks, const Case& c) {
  const hc::Field<T> whole = c.noisy_field<T>(MPI_COMM_SELF, {1, 1, 1});
  const hc::Field<T> split = c.noisy_field<T>(comm, ranks);
  const hc::Probes on_whole(whole.grid(), c.points, c.probes);
  const hc::Probes on_split(split.grid(), c.points, c.probes);
  const auto expected = on_whole.sample(whole);
  EXPECT_TRUE(all_same_bits(on_split.sample(split), expected));

  // Each rank asks for another run of the points, and rank 0 for none.
  const Index rank = split.grid().rank();
  const Index width = c.field.components;
  const auto asked =
      hc::query(split, {c.points.begin() + rank, c.points.begin() + 5 * rank}, c.probes);
  EXPECT_TRUE(all_same_bits(asked, std::span(expected).subspan(rank * width, 4 * rank * width)));

  const std::remove_const_t<decltype(expected)> amounts(c.amounts.begin(), c.amounts.end());
  on_whole.inject(whole, amounts);
  on_split.inject(split, amounts);
  EXPECT_TRUE(all_same_bits(all_values(split), all_values(whole)));
  EXPECT_TRUE(all_same_bits(on_split.sample(split), on_whole.sample(whole)));
}

MPI_TEST(ProbeProperty, SampleQueryAndInjectHaveTheBitsOfOneRank, {2, 1, 1}, {1, 3, 1}, {2, 2, 2},
         {3, 2, 2}, {1, 4, 2}) {
  for (int round = 0; round < 24; ++round) {
    const int seed = 100 * (ranks[0] + 5 * ranks[1]) + round;
    SCOPED_TRACE(seed);
    const std::array checks{expect_the_bits_of_one_rank<double>, expect_the_bits_of_one_rank<float>,
                            expect_the_bits_of_one_rank<Kokkos::complex<double>>};
    checks[round % 3](comm, ranks, Case(seed, ranks));
  }
}

MPI_TEST(ProbeProperty, InjectIsTheTransposeOfSampleBetweenWallsOfValueZero, {1, 1, 1}, {2, 2, 2}) {
  for (int seed = 0; seed < 24; ++seed) {
    const Case c(seed, ranks);
    const hc::Field<double> f = c.noisy_field<double>(comm, ranks, 0);
    const hc::Field<double> injected = f.like("injected");
    const hc::Probes probes(f.grid(), c.points, c.probes);
    probes.inject(injected, c.amounts);
    const std::vector<double> values = probes.sample(f);
    EXPECT_NEAR(std::inner_product(values.begin(), values.end(), c.amounts.begin(), 0.0),
                hc::dot(f, injected), 1e-12)
        << "seed " << seed;
  }
}

}  // namespace
