// Writing to a field from outside, and deposits.

#include "base/buffer.hpp"
#include "support/mpi_test.hpp"

namespace {

static_assert(std::is_same_v<decltype(std::declval<hc::Field<double>>().data()), const double*>);

/// Sets the block's values, and no ghost.
void set_through(const hc::Modification<double>& scope, const hc::Field<double>& field,
                 double value) {
  double* const first = scope.data();
  const Index y = field.strides()[1];
  const Index z = field.strides()[2];
  hc::detail::for_each_point(
      "set", {{}, field.block().extents()},
      KOKKOS_LAMBDA(Index i, Index j, Index k) { first[i + j * y + k * z] = value; });
}

/// Each value of the block deposits 1 on every place within the halo's width of it.
void deposit(const hc::Modification<double>& scope, const hc::Field<double>& field) {
  const auto& view = scope.view();
  const int side = 2 * field.halo()[0] + 1;
  hc::detail::for_each_point(
      "deposit", {{}, field.block().extents()}, KOKKOS_LAMBDA(Index i, Index j, Index k) {
        for (int n = 0; n < side * side * side; ++n)
          Kokkos::atomic_add(&view(i + n % side, j + n / side % side, k + n / side / side, 0), 1.0);
      });
}

void deposit(const hc::Field<double>& field) { deposit(field.modify(), field); }

/// The sum of the values at one offset, which takes ghosts of every kind.
double sum_of_neighbours(const hc::Field<double>& field) {
  double sum = 0;
  hc::reduce(
      "neighbours", hc::read(field, hc::box(1)), hc::sum_into(sum),
      KOKKOS_LAMBDA(hc::In<double> in, hc::Out<double> term) { term() = in(1, 1, 1); });
  return sum;
}

MPI_TEST(Modify, NoGhostIsFreshWhileAScopeIsOpen, {1, 1, 1}, {2, 1, 1}, {2, 2, 2}) {
  const hc::Grid grid(comm, {.cells = {4, 4, 4}, .ranks = ranks});
  const hc::Field<double> u(grid, "u");
  const hc::Field<double> other = u.like("other");
  const hc::Probes centre(grid, {{0.5, 0.5, 0.5}});
  hc::exchange_halos(u);
  {
    const auto scope = u.modify();
    for (const double value : {5.0, 2.0}) {
      set_through(scope, u, value);
      EXPECT_EQ(centre.sample(u).at(0), value);
      EXPECT_EQ(sum_of_neighbours(u), 64 * value);
    }
    hc::swap_values(u, other);  // the scope stays with the values
    EXPECT_EQ(sum_of_neighbours(other), 64 * 2);
    set_through(scope, u, 3);
  }
  EXPECT_EQ(sum_of_neighbours(other), 64 * 3);
}

MPI_TEST(Modify, GhostsThatWereJustExchangedCanBeRead, {2, 1, 1}) {
  const hc::Field<double> u(hc::Grid(comm, {.cells = {4, 4, 4}, .ranks = ranks}), "u");
  u.fill(7);
  hc::exchange_halos(u);
  const auto scope = u.modify();
  double ghost = 0;
  hc::detail::copy_to_host(&ghost, scope.data() - 1, sizeof(ghost));
  EXPECT_EQ(ghost, 7);
}

MPI_TEST(Modify, ACustomWallIsFilledAnewForEveryStencil, {1, 1, 1}, {2, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {4, 1, 1}, .periodic = {false, true, true}, .ranks = ranks});
  const hc::Field<double> u(grid, "u");
  const Kokkos::View<double, hc::MemorySpace> inflow("inflow");
  u.set_boundary(
      hc::custom(KOKKOS_LAMBDA(hc::Inner<double>, int, hc::Position) { return inflow(); }));
  for (const double value : {1.0, 2.0}) {
    Kokkos::deep_copy(inflow, value);
    EXPECT_EQ(sum_of_neighbours(u), value);
  }
}

MPI_TEST(Modify, NoDepositIsLostAtAWallAndNoCopyIsAdded, {1, 1, 1}, {2, 1, 1}, {3, 2, 2}) {
  const hc::Grid grid(comm, {.cells = {6, 5, 4}, .periodic = {false, true, false}, .ranks = ranks});
  for (const hc::Location location : {hc::Location::cell, hc::Location::node}) {
    const hc::Field<double> mass(grid, "mass", {.halo = 2, .location = location});
    const auto once = static_cast<double>(125 * mass.domain().count());
    const auto total = [&] {
      hc::accumulate_halos(mass);
      return hc::sum(mass);
    };
    for (int round = 0; round < 3; ++round) {
      mass.fill(0);
      deposit(mass);
      EXPECT_EQ(total(), once);
      round == 0 ? hc::exchange_halos(mass) : void(sum_of_neighbours(mass));
    }
    EXPECT_EQ(total(), once);  // copies alone
    sum_of_neighbours(mass);
    deposit(mass);  // on top of the old values, and in two scopes
    deposit(mass);
    EXPECT_EQ(total(), 3 * once);
    deposit(mass);
    mass.fill(0);
    EXPECT_EQ(total(), 0);

    const auto scope = mass.modify();
    for (int round = 0; round < 2; ++round) {
      hc::apply("clear", hc::write(mass), KOKKOS_LAMBDA(hc::Out<double> out) { out() = 0; });
      deposit(scope, mass);
      EXPECT_EQ(total(), once);
      sum_of_neighbours(mass);
    }
  }
}

MPI_TEST(Modify, DepositsAreMirroredEvenWhereTheHaloIsWiderThanTheDomain, {1, 1, 1}) {
  const hc::Field<double> mass(hc::Grid(comm, {.cells = {5, 2, 1}}), "mass", {.halo = 3});
  deposit(mass);
  hc::accumulate_halos(mass);
  EXPECT_EQ(wrong_values(mass, [](Index, Index, Index, int) { return 343; }), 0);
}

MPI_TEST(Modify, DepositsThatAProbeHasOverwrittenAreRefused, {1, 1, 1}, {2, 1, 1}) {
  const hc::Field<double> mass(hc::Grid(comm, {.cells = {4, 4, 4}, .ranks = ranks}), "mass");
  deposit(mass);
  EXPECT_EQ(hc::query(mass, {{0.5, 0.5, 0.5}}).size(), 1U);
  EXPECT_ERROR("accumulate before reading the field", hc::accumulate_halos(mass));
  deposit(mass);
  EXPECT_ERROR("accumulate before reading the field", hc::accumulate_halos(mass));

  // Values that were written in the block are no deposits.
  mass.fill(0);
  set_through(mass.modify(), mass, 1);
  sum_of_neighbours(mass);
  deposit(mass);
  hc::accumulate_halos(mass);
  EXPECT_EQ(hc::sum(mass), 28 * 64);
}

}  // namespace
