// Random kernels on random grids, the same on every rank, each with and without one slip.

#include <random>

#include "grid/grid_state.hpp"
#include "support/mpi_test.hpp"

namespace {

enum class Slip : std::uint8_t { offset, diagonal, component, unassigned, read_first, none };

struct Offset {
  int i = 0, j = 0, k = 0;
};

/// Adds up some values around the point. Within `branch` it also makes its slip.
template <class T>
struct RandomKernel {
  Kokkos::Array<Offset, 3> offsets{};
  int components = 1;
  Slip slip = Slip::none;
  Offset stray;
  int victim = 0;  ///< the component that the slip concerns
  Offset branch_lower, branch_upper;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool makes(Slip kind, const hc::Position& p) const {
    return slip == kind && p.i >= branch_lower.i && p.i < branch_upper.i && p.j >= branch_lower.j &&
           p.j < branch_upper.j && p.k >= branch_lower.k && p.k < branch_upper.k;
  }

  KOKKOS_INLINE_FUNCTION void operator()(hc::In<T> in, hc::Out<T> out, hc::Position p) const {
    for (int c = 0; c < components; ++c) {
      T sum{};
      for (int n = 0; n < 3; ++n)
        sum = static_cast<T>(sum + in[c](offsets[n].i, offsets[n].j, offsets[n].k));
      if (c == victim) {
        if (makes(Slip::offset, p) || makes(Slip::diagonal, p))
          sum = in[c](stray.i, stray.j, stray.k);
        if (makes(Slip::component, p)) sum = in[components]();
        if (makes(Slip::read_first, p)) sum = static_cast<T>(sum + out[c]());
        if (makes(Slip::unassigned, p)) continue;
      }
      out[c]() = sum;
    }
  }
};

template <class T>
class SlipCase {
 public:
  SlipCase(unsigned seed, Ranks ranks) : random_(seed), radius_(from(0, 2)) {
    options_.ranks = ranks;
    for (int axis = 0; axis < 3; ++axis) {
      options_.cells[axis] =
          ranks[axis] * from(2, axis == 0 && from(0, 2) == 0 ? 90 : 7) + from(0, 1);
      options_.periodic[axis] = from(0, 1) == 1;
    }
    kernel_.components = from(1, 3);
    kernel_.victim = from(0, kernel_.components - 1);
    kernel_.slip = static_cast<Slip>(from(0, 4));
    diagonals_ = kernel_.slip != Slip::diagonal && from(0, 1) == 1;
    for (int n = 0; n < 3; ++n) kernel_.offsets[n] = allowed_offset();
    const int far = (radius_ + from(1, 1000)) * (2 * from(0, 1) - 1);
    kernel_.stray = kernel_.slip == Slip::diagonal ? Offset{1, 0, -1} : along(from(0, 2), far);
    choose_branch();
  }

  void expect_only_the_slip_to_be_reported(MPI_Comm comm) {
    const hc::Grid grid(comm, options_);
    hc::detail::state_of(grid).thresholds.cache_bytes = from(0, 1) == 0 ? 0 : Index{1} << 40U;
    hc::detail::state_of(grid).thresholds.time_tile = {2};
    const hc::Field<T> u(
        grid, "u",
        {.halo = 2, .location = all_locations[from(0, 7)], .components = kernel_.components});
    const hc::Field<T> v = u.like("v");
    u.fill(1);
    const hc::Shape shape = diagonals_ ? hc::box(radius_) : hc::star(radius_);
    const bool advances = from(0, 1) == 1;
    const auto three_steps = [&] {
      if (advances) return hc::advance("random", 3, u, v, shape, hc::position(), kernel_);
      for (int step = 0; step < 3; ++step) {
        hc::apply("random", hc::read(u, shape), hc::write(v), hc::position(), kernel_);
        hc::swap_values(u, v);
      }
    };
    const std::array words{"'random' reads 'u' at offset", "at offset (1, 0, -1)", "uses component",
                           "pass update(v)", "pass update(v)"};
    EXPECT_ERROR(words.at(static_cast<int>(kernel_.slip)), three_steps());

    kernel_.slip = Slip::none;
    EXPECT_EQ(error_of(three_steps), "(no error)");
    EXPECT_EQ(wrong_values(u, [](Index, Index, Index, int) { return 27; }), 0);
  }

 private:
  int from(Index low, Index high) { return static_cast<int>(low + random_() % (high - low + 1)); }

  static Offset along(int axis, int distance) {
    return {axis == 0 ? distance : 0, axis == 1 ? distance : 0, axis == 2 ? distance : 0};
  }

  Offset allowed_offset() {
    const std::array parts{from(-radius_, radius_), from(-radius_, radius_),
                           from(-radius_, radius_)};
    return diagonals_ ? Offset{parts[0], parts[1], parts[2]} : along(from(0, 2), parts[0]);
  }

  /// Everywhere, in a box, or at one point.
  void choose_branch() {
    const int kind = from(0, 2);
    std::array<int, 3> lower{};
    std::array<int, 3> upper{};
    for (int axis = 0; axis < 3; ++axis) {
      const Index cells = options_.cells[axis];
      lower[axis] = kind == 0 ? 0 : from(0, cells - 1);
      upper[axis] = kind == 0 ? from(cells + 1, cells + 1)
                              : from(lower[axis] + 1, kind == 1 ? cells : lower[axis] + 1);
    }
    kernel_.branch_lower = {lower[0], lower[1], lower[2]};
    kernel_.branch_upper = {upper[0], upper[1], upper[2]};
  }

  std::mt19937 random_;
  int radius_;
  bool diagonals_ = false;
  hc::GridOptions options_;
  RandomKernel<T> kernel_;
};

template <class T>
void expect_slip_case(MPI_Comm comm, Ranks ranks, unsigned seed) {
  SCOPED_TRACE(seed);
  SlipCase<T>(seed, ranks).expect_only_the_slip_to_be_reported(comm);
}

MPI_TEST(Slips, EachIsReportedOnAllRanksAndNoCorrectKernelIs, {1, 1, 1}, {2, 1, 1}, {1, 3, 1},
         {2, 2, 2}) {
  const std::array types{expect_slip_case<double>, expect_slip_case<float>,
                         expect_slip_case<Kokkos::complex<double>>, expect_slip_case<std::int32_t>,
                         expect_slip_case<std::uint8_t>};
  const unsigned cases = ranks == Ranks{1, 1, 1} ? 150 : 30;
  for (unsigned n = 0; n < cases; ++n)
    types[n % types.size()](comm, ranks, 1000 * (ranks[0] + 4 * ranks[1]) + n);
}

}  // namespace
