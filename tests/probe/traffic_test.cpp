// A sample sends only the ghosts that its points need.

#include "support/counters.hpp"
#include "support/mpi_test.hpp"

namespace {

MPI_TEST(ProbeTraffic, GrowsWithThePointsNearACutAndStopsAtTheWholeHalo, {1, 1, 2}) {
  const hc::Grid grid(comm, {.cells = {60, 60, 16}, .upper = {60, 60, 16}, .ranks = ranks});
  const hc::Field<double> u(grid, "u");
  const auto bytes_for = [&](const std::vector<hc::Point>& points) {
    const hc::Probes probes(grid, points);
    u.fill(Labels{});
    std::vector<double> values;
    const Counters counted = Counters::during([&] { probes.sample(u, values); });
    for (std::size_t n = 0; n < points.size(); ++n) {
      const auto [x, y, z] = points[n];
      EXPECT_NEAR(values[n], 1 + (x - 0.5) + 100 * (y - 0.5) + 10'000 * (z - 0.5), 1e-8);
    }
    return counted.sent_bytes;
  };
  constexpr Index face = Index{60} * 60 * 8;
  EXPECT_EQ(bytes_for({{30, 30, 3}, {1, 59, 12.2}}), 0);
  const Index for_one = bytes_for({{30, 30, 7.9}});
  EXPECT_GT(for_one, 0);
  EXPECT_LE(for_one, 80);
  EXPECT_EQ(bytes_for({{30, 30, 7.9}, {30, 30, 3}, {10.2, 40.7, 8}}), 2 * for_one);
  std::vector<hc::Point> many;
  for_each_index({{1, 1, 8}, {59, 59, 9}}, [&](Index i, Index j, Index k) {
    many.push_back({static_cast<double>(i), static_cast<double>(j), static_cast<double>(k)});
  });
  EXPECT_EQ(bytes_for(many), face);
}

MPI_TEST(ProbeTraffic, AgreesAcrossAnEdgeAfterAStencilOfAnotherShape, {2, 1, 2}) {
  const hc::Grid grid(comm, {.cells = {16, 64, 16}, .upper = {16, 64, 16}, .ranks = ranks});
  const hc::Field<double> u(grid, "u", {.halo = 3});
  const hc::Field<double> other = u.like("other");
  const hc::Probes probes(grid, {{4.5, 30.5, 7.5}, {7.75, 10.5, 7.75}});
  u.fill(Labels{});
  for (int repetition = 0; repetition < 2; ++repetition) {
    hc::apply(
        "flat", hc::read(u, hc::offsets({-3, -3, 0}, {3, 3, 0})), hc::write(other),
        KOKKOS_LAMBDA(hc::In<double> in, hc::Out<double> out) { out() = in(3, 3, 0); });
    EXPECT_EQ(probes.sample(u), (std::vector{label_of(4, 30, 7), label_of(7, 10, 7) + 2500.25}));
    hc::exchange_halos(other);
  }
}

constexpr std::array<std::pair<hc::Location, hc::Interpolation>, 6> readings{{
    {hc::Location::cell, hc::Interpolation::cubic},
    {hc::Location::y_face, hc::Interpolation::cubic},
    {hc::Location::node, hc::Interpolation::cubic},
    {hc::Location::cell, hc::Interpolation::linear},
    {hc::Location::x_edge, hc::Interpolation::linear},
    {hc::Location::z_face, hc::Interpolation::nearest},
}};

/// The faces are large, so that each point gets a box of its own.
MPI_TEST(ProbeTraffic, FewPointsAtCutsSeamsAndWallsReadWhatAQueryReads, {2, 2, 2}, {1, 3, 1},
         {4, 1, 2}) {
  for (const bool periodic : {false, true}) {
    const hc::Grid grid(comm, {.cells = {48, 48, 48},
                               .upper = {48, 48, 48},
                               .periodic = {periodic, periodic, !periodic},
                               .ranks = ranks});
    for (const auto& [location, method] : readings) {
      const hc::Field<double> u(grid, "u", {.halo = 2, .location = location});
      if (periodic) u.set_boundary(hc::neumann(1.0), hc::Wall::z_upper);
      const hc::ProbeOptions options{.interpolation = method};
      hc::Probes probes(grid, {}, options);
      for (const double off : {0.0, 0.3, 1.2, 1.9}) {
        probes.move_to({{24 - off, 24 + off, 24 - off},
                        {off, 48 - off, 24 + off},
                        {12 + off, 16 - off, off},
                        {48 - off, off, 48 - off}});
        u.fill(Noise{});
        const std::vector<double> sampled = probes.sample(u);
        EXPECT_TRUE(all_same_bits(sampled, hc::query(u, probes.points(), options)));
        u.fill(0);
        hc::exchange_halos(u);  // so that no ghost keeps its right value
      }
    }
  }
}

}  // namespace
