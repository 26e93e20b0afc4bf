#include <numeric>

#include "support/random_case.hpp"

namespace {

template <class T>
void expect_the_bits_of_one_rank(MPI_Comm comm, Ranks ranks, const RandomCase& c) {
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
    checks[round % 3](comm, ranks, RandomCase(seed, ranks));
  }
}

MPI_TEST(ProbeProperty, InjectIsTheTransposeOfSampleBetweenWallsOfValueZero, {1, 1, 1}, {2, 2, 2}) {
  for (int seed = 0; seed < 24; ++seed) {
    const RandomCase c(seed, ranks);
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
