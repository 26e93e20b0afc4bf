// Steps of sample, move, redistribute and deposit. It prints the seconds of one, and a sum to
// compare with that of peers/amrex_particles_peer.cpp.
//
//   benchmark-particles [particles] [steps] [cells along each axis]

#include "measure.hpp"
#include "peers/cloud.hpp"

namespace hc = halocart;

namespace {

void add_cloud(const hc::Particles& cloud, hc::Index count, int cells) {
  std::vector<std::int64_t> ids;
  std::vector<hc::Point> positions;
  std::vector<double> values;
  for (std::int64_t id = cloud.grid().rank(); id < count; id += cloud.grid().size()) {
    const auto [x, y, z, u, v, w] = peers::cloud_particle(id, cells);
    ids.push_back(id);
    positions.push_back({x, y, z});
    values.insert(values.end(), {u, v, w, 0, 0, 0, 1});
  }
  cloud.add(ids, positions, values);
}

void push(const hc::Particles& cloud) {
  cloud.apply(
      "push", KOKKOS_LAMBDA(hc::Particle p) {
        for (int axis = 0; axis < 3; ++axis) p.along(axis) += p[axis] += p[3 + axis];
      });
}

}  // namespace

int main(int argc, char** argv) {
  const hc::Runtime runtime(argc, argv);
  const hc::Index count = benchmark::argument(argc, argv, 1, 10'000'000);
  const auto steps = static_cast<int>(benchmark::argument(argc, argv, 2, 20));
  const hc::Index n = benchmark::argument(argc, argv, 3, 128);
  const hc::Grid grid(MPI_COMM_WORLD, {.cells = {n, n, n}, .periodic = {true, true, true}});
  const hc::Field<double> force(grid, "force", {.components = 3});
  const hc::Field<double> density(grid, "density");
  force.fill_from_host([](hc::Position at, int c) {
    return peers::cloud_force(static_cast<double>(at.along((c + 1) % 3).index));
  });
  const double memory = benchmark::memory_bytes("VmRSS:");
  const hc::Particles cloud(grid, "cloud", {"u", "v", "w", "fx", "fy", "fz", "mass"});
  add_cloud(cloud, count, static_cast<int>(n));

  std::array<double, 3> seconds{};
  for (int step = -1; step < steps; ++step) {  // one to warm up
    if (step == 0) seconds = {};
    seconds[0] += benchmark::seconds_of([&] { cloud.sample(force, {"fx", "fy", "fz"}); });
    seconds[1] += benchmark::seconds_of([&] { push(cloud); });
    seconds[2] += benchmark::seconds_of([&] {
      density.fill(0);
      cloud.deposit("mass", density);
    });
  }
  const double bytes = (benchmark::memory_bytes("VmRSS:") - memory) / static_cast<double>(count);
  const double squares = hc::dot(density, density);
  if (grid.rank() != 0) return 0;
  std::printf("%g %.12g\nsample %.3f s, move %.3f s, deposit %.3f s; %.0f bytes a particle\n",
              (seconds[0] + seconds[1] + seconds[2]) / steps, squares, seconds[0] / steps,
              seconds[1] / steps, seconds[2] / steps, bytes);
}
