#include "grid/grid_state.hpp"
#include "support/clouds.hpp"
#include "support/random_case.hpp"
#include "support/scratch.hpp"

namespace {

/// A field, and particles that feel it, jump, come, go, and deposit into it.
class CloudRun {
 public:
  CloudRun(const RandomCase& c, int seed, MPI_Comm comm, Ranks ranks)
      : u(c.noisy_field<double>(comm, ranks)),
        set(u.grid(), "cloud", {"a", "b", "mass", "spin"},
            {.interpolation = c.probes.interpolation,
             .walls = seed % 4 == 0 ? hc::AtWall::remove : hc::AtWall::reflect,
             .velocity = {"spin", "", "spin"}}),
        seed_(seed) {
    // Small pieces also make the particles change their order in memory.
    if (seed % 2 == 0 && u.grid().size() > 1)
      hc::detail::state_of(u.grid()).thresholds.piece_bytes = 3000;
    for (hc::Point point : c.points) {
      for (int axis = 0; axis < 3; ++axis) {
        const double corner = u.grid().faces(axis)[1];
        const double lower = u.grid().lower()[axis];
        if (!c.grid.periodic[axis] || seed % 5 == 1)
          point[axis] = std::clamp(point[axis], lower, u.grid().upper()[axis]);
        if (seed % 5 == 1)
          point[axis] = lower + std::fmod(point[axis] - lower, corner - lower);  // all in one cell
      }
      points.push_back(point);
    }
  }

  void take_step(int step) {
    add_in_turn(set, points, step + (Index{step} << 60U), 5);
    const std::vector<std::string> names{"a", "b"};
    set.sample(u, {names.begin(), names.begin() + u.components()});
    const double reach = seed_ % 3 == 0 ? 9 : 0.2;
    set.reduce(
        "jump", hc::sum_into(total), KOKKOS_LAMBDA(hc::Particle p, hc::Out<double> term) {
          const Index n = p.id % 997;
          p[2] = p[0] * (n % 7 == 0 ? 1e-30 : 0.01);
          p[3] += 1;
          term() = p[2] * p.x;
          if ((n + step) % 11 == 0) p.remove();
          for (int axis = 0; axis < 3 && n % 2 == 0; ++axis)
            p.along(axis) += reach * noise_at(n, axis, step);
        });
    set.deposit("mass", u, u.components() - 1);
  }

  hc::Field<double> u;
  hc::Particles set;
  std::vector<hc::Point> points;
  double total = 0;

 private:
  int seed_;
};

MPI_TEST(ParticleProperty, ARunHasTheBytesOfOneRankOnAnySplitAndAcrossARestart, {2, 1, 1},
         {1, 5, 1}, {2, 2, 2}, {3, 1, 4}) {
  const Scratch scratch(comm);
  for (int round = 0; round < 5; ++round) {
    const int seed = 30 * (ranks[0] + 5 * ranks[1]) + round;
    SCOPED_TRACE(seed);
    const RandomCase c(seed, ranks, round % 4 == 3 ? 2 : 300);
    double total = 0;
    scratch.on_root([&] {
      CloudRun alone(c, seed, MPI_COMM_SELF, {1, 1, 1});
      for (int step = 0; step < 4; ++step) {
        alone.take_step(step);
        if (step == 1) hc::write_checkpoint(scratch / "half.h5", {alone.u, alone.set});
      }
      hc::write_checkpoint(scratch / "alone.h5", {alone.u, alone.set});
      total = alone.total;
    });
    for (const int first : {0, 2}) {
      CloudRun split(c, seed, comm, ranks);
      if (first > 0) hc::read_checkpoint(scratch / "half.h5", {split.u, split.set});
      for (int step = first; step < 4; ++step) split.take_step(step);
      if (first > 0) {
        hc::BackgroundWriter().write_checkpoint(scratch / "split.h5", {split.u, split.set});
      } else {
        hc::write_checkpoint(scratch / "split.h5", {split.u, split.set});
      }
      scratch.on_root([&] {
        EXPECT_TRUE(same_bits(split.total, total));
        EXPECT_TRUE(bytes_of(scratch / "split.h5") == bytes_of(scratch / "alone.h5")) << first;
      });
    }
  }
}

template <class T>
void expect_the_bits_of_probes(const RandomCase& c, const CloudRun& run) {
  const hc::Field<T> u(run.u.grid(), "u", c.field);
  set_random_walls(u, 3);
  u.fill(Noise{});
  const std::vector<std::string> names{"a", "b", "mass", "spin"};
  const int numbers = u.components() * (hc::detail::is_complex<T> ? 2 : 1);
  run.set.sample(u, {names.begin(), names.begin() + numbers});
  const hc::ParticleList list = all_particles(run.set);
  const auto probed = hc::Probes(u.grid(), list.positions, c.probes).sample(u);
  std::vector<double> sampled;
  for (std::size_t n = 0; n < list.values.size(); ++n) {
    if (static_cast<int>(n % 4) < numbers) sampled.push_back(list.values[n]);
  }
  EXPECT_TRUE(all_same_bits(
      sampled, std::span(reinterpret_cast<const double*>(probed.data()), sampled.size())));
}

/// With more cells, so that most points are away from the walls.
RandomCase roomy_case(int seed, Ranks ranks) {
  RandomCase c(seed, ranks, 500);
  for (int axis = 0; axis < 3; ++axis) c.grid.cells[axis] *= c.grid.cells[axis] > 1 ? 3 : 1;
  for (std::size_t n = 0; n < c.points.size(); n += 2) {
    for (int axis = 0; axis < 3; ++axis)
      c.points[n][axis] += 0.1 * noise_at(static_cast<Index>(n), axis, 0);
  }
  if (ranks[2] == 1 && seed % 4 == 0) {
    for (int axis = seed % 8 == 0 ? 1 : 2; axis < 3; ++axis) {
      c.grid.cells[axis] = 1;
      c.grid.periodic[axis] = true;
    }
  }
  return c;
}

MPI_TEST(ParticleProperty, ASampleHasTheBitsOfAProbe, {1, 1, 1}, {3, 1, 1}, {2, 2, 2}) {
  for (int seed = 0; seed < 25; ++seed) {
    SCOPED_TRACE(seed);
    const RandomCase c = roomy_case(seed, ranks);
    const CloudRun run(c, seed, comm, ranks);
    add_in_turn(run.set, run.points);
    const std::array checks{expect_the_bits_of_probes<double>, expect_the_bits_of_probes<float>,
                            expect_the_bits_of_probes<double>, expect_the_bits_of_probes<double>,
                            expect_the_bits_of_probes<Kokkos::complex<double>>};
    checks[seed % 5](c, run);
  }
}

MPI_TEST(ParticleProperty, ADepositIsWhatInjectAddsAndKeepsTheTotal, {1, 1, 1}, {2, 2, 2}) {
  for (int seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    RandomCase c = roomy_case(seed, ranks);
    c.field.components = 1;
    const CloudRun run(c, seed, comm, ranks);
    add_in_turn(run.set, run.points);
    run.set.apply("weigh", KOKKOS_LAMBDA(hc::Particle p) { p[2] = 1 + noise_at(p.id, 0, 0); });
    const hc::ParticleList list = all_particles(run.set);
    const std::vector<double> masses = column_of(list, 2);
    const hc::Field<double> deposited = run.u.like("deposited");
    const hc::Field<double> injected = run.u.like("injected");
    run.set.deposit("mass", deposited);
    hc::Probes(run.u.grid(), list.positions, c.probes).inject(injected, masses);
    EXPECT_THAT(all_values(deposited),
                testing::Pointwise(testing::DoubleNear(1e-12), all_values(injected)));

    const hc::Field<double> without_walls(run.u.grid(), "without walls", c.field);
    run.set.deposit("mass", without_walls);
    double total = 0;
    run.set.reduce(
        "total", hc::sum_into(total),
        KOKKOS_LAMBDA(hc::Particle p, hc::Out<double> term) { term() = p[2]; });
    EXPECT_NEAR(hc::sum(without_walls), total, 1e-15 * total);
  }
}

MPI_TEST(ParticleProperty, AHugeSetLeavesRoomInItsSumsForTheLargestCrowd, {1, 1, 1}, {2, 1, 1}) {
  const hc::Grid grid(
      comm,
      {.cells = {4, 1, 1}, .upper = {4, 1, 1}, .periodic = {true, true, true}, .ranks = ranks});
  hc::detail::state_of(grid).thresholds.uncounted_particles = 0;
  const hc::Particles set(grid, "crowd", {"mass"});
  constexpr int count = 1 << 17;
  add_in_turn(set, std::vector<hc::Point>(count, {1.75, 0, 0}));
  set.apply("weigh", KOKKOS_LAMBDA(hc::Particle p) { p[0] = 0.1; });
  const hc::Field<double> density(grid, "density");
  for (const double times : {1, 2}) {
    set.deposit("mass", density);
    EXPECT_THAT(all_values(density),
                testing::ElementsAre(0, 0.1 * 0.75 * count * times, 0.1 * 0.25 * count * times, 0));
  }
}

MPI_TEST(ParticleProperty, ThreadsLoseNoShareOfADeposit, {1, 1, 1}, {1, 1, 2}) {
  const hc::Grid grid(comm, {.cells = {2, 2, 24}, .periodic = {true, true, true}, .ranks = ranks});
  for (const hc::Interpolation method : {hc::Interpolation::linear, hc::Interpolation::cubic}) {
    const hc::Particles set(grid, "crowd", {"mass"}, {.interpolation = method});
    add_in_turn(set, hc::points_on_line({0, 0, 0}, {700, 500, 1}, 100'000));
    set.apply(
        "stir", KOKKOS_LAMBDA(hc::Particle p) {
          p[0] = 1;
          p.z += 0.2 * noise_at(p.id % 997, 0, 0);
        });
    const hc::Field<double> density(grid, "density");
    set.deposit("mass", density);
    EXPECT_NEAR(hc::sum(density), 100'000, 1e-10);
  }
}

}  // namespace
