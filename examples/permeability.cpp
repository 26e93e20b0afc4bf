// The permeability of a voxel image along x, from Stokes flow through its pores. The method is
// lattice Boltzmann with 19 velocities and two relaxation times. In its units the voxel, the step
// and the force are 1, and the viscosity is 1/6.

#include <halocart/app/app.hpp>

namespace hc = halocart;
namespace app = halocart::app;

namespace {

using In = hc::In<double>;
using Out = hc::Out<double>;
constexpr int count = 19;
using Vector = Kokkos::Array<int, 3>;

/// Velocity 0 is rest, 1 to 9 are these, and 10 to 18 their opposites.
KOKKOS_INLINE_FUNCTION Vector velocity(int q) {
  const Kokkos::Array<int, 10> x{{0, 1, 0, 0, 1, 1, 1, 1, 0, 0}};
  const Kokkos::Array<int, 10> y{{0, 0, 1, 0, 1, -1, 0, 0, 1, 1}};
  const Kokkos::Array<int, 10> z{{0, 0, 0, 1, 0, 0, 1, -1, 1, -1}};
  return q < 10 ? Vector{{x[q], y[q], z[q]}} : Vector{{-x[q - 9], -y[q - 9], -z[q - 9]}};
}
KOKKOS_INLINE_FUNCTION int opposite(int q) { return q == 0 ? 0 : q < 10 ? q + 9 : q - 9; }
KOKKOS_INLINE_FUNCTION double weight(int q) {
  return q == 0 ? 1.0 / 3 : (q - 1) % 9 < 3 ? 1.0 / 18 : 1.0 / 36;
}

/// The fluid's velocity. The stored populations have had half a step's force more.
KOKKOS_INLINE_FUNCTION double flow(const In& f, const In& solid, int axis) {
  double sum = axis == 0 ? -0.5 : 0;
  for (int q = 1; q < count; ++q) sum += velocity(q)[axis] * f[q]();
  return solid() != 0 ? 0 : sum;
}

/// Each voxel pulls its populations from its neighbours. A solid one bounces the opposite one back.
KOKKOS_INLINE_FUNCTION void stream_and_collide(const In& in, const In& solid, const Out& out) {
  Kokkos::Array<double, count> f;
  Kokkos::Array<double, 3> momentum{};
  double density = 0;
  for (int q = 0; q < count; ++q) {
    const Vector c = velocity(q);
    const double bounced = in[opposite(q)]();
    const double pulled = in[q](-c[0], -c[1], -c[2]);
    density += f[q] = solid(-c[0], -c[1], -c[2]) != 0 ? bounced : pulled;
    for (int axis = 0; axis < 3; ++axis) momentum[axis] += c[axis] * f[q];
  }
  constexpr double rate = 8.0 / 7;  // of the odd part; it puts a wall exactly between two voxels
  for (int q = 0; q < count; ++q) {
    const Vector c = velocity(q);
    const double along = c[0] * momentum[0] + c[1] * momentum[1] + c[2] * momentum[2];
    const double relaxed = weight(q) * (density + 3 * (rate * along + c[0])) +
                           (1 - rate) / 2 * (f[q] - f[opposite(q)]);
    out[q]() = solid() != 0 ? 0 : relaxed;
  }
}

struct Pores : app::Simulation {
  explicit Pores(const app::Setup& setup)
      : tolerance(setup.config.positive("tolerance", 1e-6)),
        voxel(setup.spacing.value_or(hc::Point{0, 1, 1})),
        f(setup.grid, "f", {.components = count}),
        before(f.like("before")),
        solid(setup.grid, "solid", {.halo = setup.probe_halo}),
        u(setup.grid, "velocity", {.halo = setup.probe_halo, .component_names = {"x", "y", "z"}}) {
    if (!setup.grid.periodic()[0] ||
        std::abs(voxel[1] - voxel[0]) + std::abs(voxel[2] - voxel[0]) > 1e-9 * voxel[0])
      throw hc::Error("the grid must be periodic along x, and its cells equal cubes");
    app::FieldSource(setup.config, "solid").fill(solid);
    solid.set_boundary(hc::neumann(1.0));  // which makes the ghosts beyond a wall solid
  }
  [[nodiscard]] std::vector<hc::AnyField> fields() const override { return {f}; }
  [[nodiscard]] std::vector<hc::AnyField> derived_fields() const override { return {u, solid}; }
  [[nodiscard]] app::TimeStep time_step() const override { return {1, 1, true}; }
  void initialise() override {
    f.fill(KOKKOS_LAMBDA(hc::Position, int q) { return 1.5 * weight(q) * velocity(q)[0]; });
  }
  [[nodiscard]] std::optional<hc::Program> program(const app::Steps& /*steps*/) override {
    std::array<hc::Shape, count> shapes;  // so only what streams across a face is sent there
    for (int q = 0; q < count; ++q)
      shapes[q] = hc::toward(-velocity(q)[0], -velocity(q)[1], -velocity(q)[2]);
    hc::Program step(f.grid());
    step.apply(
        "stream and collide", hc::read(f, shapes), hc::read(solid, hc::box(1)), hc::write(before),
        KOKKOS_LAMBDA(In in, In s, Out out) { stream_and_collide(in, s, out); });
    step.swap_values(f, before);
    return step;
  }
  void derive() const override {
    const auto kernel = KOKKOS_LAMBDA(In in, In s, Out out) {
      for (int axis = 0; axis < 3; ++axis) out[axis]() = flow(in, s, axis);
    };
    hc::apply("velocity", hc::read(f), hc::read(solid), hc::write(u), kernel);
  }
  /// When drag and pressure balance the force everywhere, so that nothing speeds up.
  [[nodiscard]] bool finished() const override {
    double gain = 0;
    const auto kernel = KOKKOS_LAMBDA(In now, In then, In s, Out out) {
      out() = hc::math::abs(flow(now, s, 0) - flow(then, s, 0));
    };
    hc::reduce("gain", hc::read(f), hc::read(before), hc::read(solid), hc::max_into(gain), kernel);
    return gain < tolerance;
  }
  [[nodiscard]] std::vector<app::Quantity> report() const override {
    derive();
    const double mean = hc::sum(u, 0) / static_cast<double>(u.domain().count());
    return {{"permeability", mean / 6 * voxel[0] * voxel[0]}};  // Darcy's law
  }

  double tolerance;
  hc::Point voxel;
  hc::Field<double> f, before, solid, u;
};

}  // namespace

int main(int argc, char** argv) {
  const auto make = [](const app::Setup& setup) { return std::make_unique<Pores>(setup); };
  return app::run(argc, argv, {.name = "pores", .make = make});
}
