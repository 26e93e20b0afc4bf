#include <cmath>
#include <limits>

#include "grid/grid_state.hpp"
#include "support/mpi_test.hpp"

namespace {

struct ReadAt {
  int di = 0, dj = 0, component = 0;
  KOKKOS_INLINE_FUNCTION void operator()(hc::In<double> in, hc::Out<double> out) const {
    out() = in[component](di, dj, 0);
  }
};

struct Increment {
  KOKKOS_INLINE_FUNCTION void operator()(hc::Out<double> a, hc::Out<double> b) const {
    a() += 1;
    b() = 0;
  }
};

struct Fields {
  explicit Fields(MPI_Comm comm) : grid(comm, {.cells = {8, 8, 8}}), u(grid, "u"), v(grid, "v") {}
  void shift(const hc::Shape& shape, const ReadAt& by = {}) const {
    hc::apply("shift", hc::read(u, shape), hc::write(v), by);
  }
  /// As with HALOCART_CHECK=1.
  void check_everything() const {
    hc::detail::state_of(grid).checking = hc::detail::Checking::everything;
  }

  hc::Grid grid;
  hc::Field<double> u, v;
};

MPI_TEST(Checks, ArgumentsThatDoNotGoTogetherAreRefusedAndChangeNothing, {1, 1, 1}, {1, 1, 2}) {
  const Fields f(comm);
  const hc::Field<double> faces(f.grid, "faces", {.location = hc::Location::x_face});
  f.u.fill(Labels{});
  EXPECT_ERROR("reads 'u' with offsets while writing it",
               hc::apply("s", hc::read(f.u, hc::star(1)), hc::write(f.u), ReadAt{}));
  EXPECT_ERROR("at distance 2 along x, but its halo there is 1", f.shift(hc::star(2)));
  EXPECT_ERROR("no lower offset may exceed", f.shift(hc::star(-1)));
  EXPECT_ERROR("on one grid", hc::apply("s", hc::read(Fields(comm).u), hc::write(f.u), ReadAt{}));
  EXPECT_ERROR("'u' at cell and 'faces' at x_face",
               hc::apply("s", hc::update(f.u), hc::write(faces), Increment{}));
  EXPECT_ERROR("through two arguments",
               hc::apply("s", hc::update(f.u), hc::write(f.u), Increment{}));
  EXPECT_ERROR("is not within field 'u'",
               hc::apply("s", {{0, 0, 0}, {9, 8, 8}}, hc::read(f.v), hc::write(f.u), ReadAt{}));
  hc::apply("in place", hc::read(f.u), hc::write(f.u), ReadAt{});
  EXPECT_EQ(wrong_values(f.u, label_of), 0);
}

MPI_TEST(Checks, AnAccessOutsideTheShapeIsNamedWithWhatToDeclare, {1, 1, 1}, {1, 1, 2}) {
  const Fields f(comm);
  EXPECT_ERROR(
      "stencil 'shift' reads 'u' at offset (1, 0, 0), but declares no shape for it; declare "
      "read(u, star(1))",
      f.shift({}, {.di = 1}));
  EXPECT_ERROR("at offset (1, -1, 0), outside its shape star(1); declare read(u, box(1))",
               f.shift(hc::star(1), {.di = 1, .dj = -1}));
  EXPECT_ERROR("declare read(u, star(3)), and make the field with a halo of 3",
               f.shift(hc::star(1), {.dj = 3}));
  EXPECT_ERROR("no halo is wider than 64", f.shift({}, {.dj = std::numeric_limits<int>::min()}));
  EXPECT_ERROR("component 1 of 'u', which has only component 0", f.shift({}, {.component = 1}));
  EXPECT_ERROR("component -1 of 'u'", f.shift({}, {.component = -1}));
  const hc::Field<double> flat(f.grid, "flat", {.halo = {1, 0, 0}});
  EXPECT_ERROR("declare read(flat, star({-1, 0, 0}, {0, 0, 0}))",
               hc::apply("s", hc::read(flat), hc::write(f.v), ReadAt{.di = -1}));
}

MPI_TEST(Checks, AnOldValueOfAWrittenFieldIsNamedAndKept, {1, 1, 1}, {1, 1, 2}) {
  const Fields f(comm);
  f.u.fill(2);
  EXPECT_ERROR("pass update(u) instead",
               hc::apply("s", hc::write(f.u), hc::write(f.v), Increment{}));
  hc::apply("s", hc::update(f.u), hc::write(f.v), Increment{});
  EXPECT_EQ(hc::sum(f.u), 3 * 512);

  const auto all_but_one = KOKKOS_LAMBDA(hc::Out<double> out, hc::Position p) {
    if (p.i != 5 || p.j != 0 || p.k != 6) out() = 1;
  };
  EXPECT_ERROR("leaves a value of 'v' unassigned at index (5, 0, 6)",
               hc::apply("s", hc::write(f.v), hc::position(), all_but_one));
  const auto largest = KOKKOS_LAMBDA(hc::Out<double> out) { out() = fmax(out(), 1.0); };
  EXPECT_ERROR("update(v)", hc::apply("s", hc::write(f.v), largest));

  const double gain = f.grid.upper()[0] / 8;
  const auto clamped = KOKKOS_LAMBDA(hc::Out<double> out) {
    out() = fmin(1.0, fmax(0.0, out() + gain));
  };
  EXPECT_ERROR("update(v)", hc::apply("s", hc::write(f.v), clamped));

  // The old value shows in another output only, of another type.
  const hc::Field<float> single(f.grid, "single");
  double change = 0;
  const auto measure = KOKKOS_LAMBDA(hc::Out<float> out, hc::Out<double> term) {
    term() = fabs(out() - 1.0);
    out() = 1;
  };
  EXPECT_ERROR("update(single)", hc::reduce("s", hc::write(single), hc::max_into(change), measure));
}

/// Writes what it reads, and counts its calls.
template <class T>
struct CountedCopy {
  Kokkos::View<Index, hc::MemorySpace> calls{"calls"};

  KOKKOS_INLINE_FUNCTION void operator()(hc::In<T> in, hc::Out<T> out) const {
    Kokkos::atomic_add(&calls(), Index{1});
    out() = in();
  }
  [[nodiscard]] Index count() const {
    Index count = 0;
    Kokkos::deep_copy(count, calls);
    return count;
  }
};

template <class T>
void expect_one_call_for_each_point(const hc::Grid& grid, const std::vector<T>& values) {
  const hc::Field<T> from(grid, "from");
  const hc::Field<T> to(grid, "to");
  const auto value_at = [&](Index i, Index j, Index, int) {
    return values[(i + j) % values.size()];
  };
  from.fill_from_host([&](hc::Position p) { return value_at(p.i, p.j, p.k, 0); });
  const CountedCopy<T> copy;
  for (int call = 0; call < 5; ++call) hc::apply("copy", hc::read(from), hc::write(to), copy);
  EXPECT_EQ(copy.count(), 5 * to.block().count());
  EXPECT_EQ(wrong_values(to, value_at), 0);
}

MPI_TEST(Checks, AKernelWithAnotherEffectIsCalledOnceForEachPoint, {1, 1, 2}) {
  const hc::Grid grid(comm, {.cells = {300, 9, 4}, .ranks = ranks});
  using Limits = std::numeric_limits<double>;
  expect_one_call_for_each_point<double>(
      grid, {Limits::quiet_NaN(), -Limits::infinity(), Limits::max(), 1e300, 0.0, 1.0});
  std::vector<std::uint8_t> bytes(256);
  for (int n = 0; n < 256; ++n) bytes[n] = static_cast<std::uint8_t>(n);
  expect_one_call_for_each_point(grid, bytes);
}

MPI_TEST(Checks, ValuesThatLookLikePresetsAreNoSlip, {1, 1, 2}) {
  const Fields f(comm);
  const auto alike = [](Index i, Index, Index, int) {
    return std::bit_cast<double>(i % 2 == 0 ? 0x7ffbd5aa20000000 : 0x7801234567890abd);
  };
  f.u.fill_from_host([&](hc::Position p) { return alike(p.i, 0, 0, 0); });
  f.shift({});
  EXPECT_EQ(wrong_values(f.v, alike), 0);

  // Nor are such values where they differ from call to call, as random numbers do.
  const hc::Field<int> tickets(f.grid, "tickets");
  const Kokkos::View<int, hc::MemorySpace> next("next");
  hc::apply(
      "draw", hc::write(tickets), KOKKOS_LAMBDA(hc::Out<int> out) {
        out() = 0x5a5a5a5a + Kokkos::atomic_fetch_add(&next(), 1);
      });
  EXPECT_GE(hc::min(tickets), 0x5a5a5a5a);
}

MPI_TEST(Checks, BytesThatCannotBeCheckedKeepTheirOldValues, {1, 1, 1}) {
  const hc::Grid grid(comm, {.cells = {256, 4, 4}});
  hc::detail::state_of(grid).thresholds.cache_bytes = 0;
  const hc::Field<std::int8_t> marks(grid, "marks");
  const Kokkos::View<Index, hc::MemorySpace> from("from");  // through which it might have an effect
  Kokkos::deep_copy(from, 100);
  for (int call = 0; call < 3; ++call) {
    hc::apply(
        "mark", hc::write(marks), hc::position(),
        KOKKOS_LAMBDA(hc::Out<std::int8_t> mark, hc::Position p) {
          if (p.i >= from()) ++mark();
        });
  }
  EXPECT_EQ(wrong_values(marks, [](Index i, Index, Index, int) { return i >= 100 ? 3 : 0; }), 0);
}

MPI_TEST(Checks, TermsStartAsTheIdentity, {1, 1, 1}, {1, 1, 2}) {
  const hc::Field<double> t(hc::Grid(comm, {.cells = {48, 48, 12}, .ranks = ranks}), "t");
  t.fill(KOKKOS_LAMBDA(hc::Position p) { return p.z; });
  for (int call = 0; call < 2; ++call) {  // under guard, and in the fast loop
    std::int64_t count = 0;
    std::int64_t lowest = 0;
    double total = 0;
    double highest = 0;
    hc::reduce(
        "some", hc::read(t), hc::sum_into(count), hc::sum_into(total), hc::min_into(lowest),
        hc::max_into(highest),
        KOKKOS_LAMBDA(hc::In<double> z, hc::Out<std::int64_t> one, hc::Out<double> part,
                      hc::Out<std::int64_t> low, hc::Out<double> high) {
          part() += 2;
          if (z() >= 0.25) return;
          one() = 1;
          low() = 7;
          high() = -3;
        });
    EXPECT_EQ(count, 48 * 48 * 3);
    EXPECT_EQ(total, 2 * 48 * 48 * 12);
    EXPECT_EQ(lowest, 7);
    EXPECT_EQ(highest, -3);
  }
}

MPI_TEST(Checks, SwappedHandlesWithWallsOnOneFieldAreRefused, {1, 1, 1}, {1, 1, 2}) {
  const auto two_steps = [&](const auto& set_walls) {
    Fields f(comm);
    set_walls(f.u, f.v);
    for (int step = 0; step < 2; ++step) {
      f.shift(hc::star(1), {.di = 1});
      std::swap(f.u, f.v);
    }
  };
  using Field = hc::Field<double>;
  EXPECT_ERROR("on the wall x_lower; exchange the values with swap_values(u, v)",
               two_steps([](Field& u, Field&) { u.set_boundary(hc::dirichlet(1.0)); }));
  EXPECT_ERROR("on the wall x_upper", two_steps([](Field& u, Field& v) {
                 u.set_boundary(hc::dirichlet(1.0));
                 v = u.like("v");
                 u.set_boundary(hc::dirichlet(2.0), hc::Wall::x_upper);
               }));
  two_steps([](Field& u, Field&) { u.set_boundary(hc::neumann(0.0)); });
  two_steps([](Field& u, Field& v) {
    u.set_boundary(hc::dirichlet([](hc::Position p) { return p.y; }));
    v = u.like("v");
  });
  EXPECT_ERROR("on the wall y_upper", two_steps([](Field& u, Field& v) {
                 for (const Field& field : {u, v}) field.set_boundary(hc::dirichlet(0.0));
                 u.set_boundary(hc::dirichlet(1.0), hc::Wall::y_upper);
               }));
}

MPI_TEST(Checks, SoAreTheyWhereTheKernelSeesOnlyOneOfTheFields, {1, 1, 2}) {
  Fields f(comm);
  hc::Field<double> next = f.u.like("next");
  const auto step = [&] {
    f.shift(hc::star(1), {.di = 1});
    std::swap(f.u, next);
  };
  for (const double time : {1.0, 2.0, 3.0}) {  // set anew for each step, so it is meant
    f.u.set_boundary(hc::dirichlet(time));
    step();
  }
  EXPECT_ERROR("instead of swapping the handles", step());

  // One kernel may serve two fields with walls of their own.
  for (const hc::Field<double>& field : {next, f.u, next})
    hc::apply("any", hc::read(field, hc::star(1)), hc::write(f.v), ReadAt{.di = 1});
}

MPI_TEST(Checks, AFirstCallWithOtherArgumentsOnOneRankIsRefused, {1, 1, 2}) {
  const Fields f(comm);
  EXPECT_ERROR("different arguments",
               hc::apply("own", f.u.block(), hc::read(f.u), hc::write(f.v), ReadAt{}));
}

MPI_TEST(Checks, OnRequestALaterSlipIsAnErrorToo, {1, 1, 2}) {
  const Fields f(comm);
  f.check_everything();
  f.shift({});
  EXPECT_ERROR("at offset (1, 0, 0)", f.shift({}, {.di = f.grid.rank()}));
}

MPI_TEST(Checks, OnRequestAnUnannouncedWriteIsNamed, {1, 1, 2}) {
  const Fields f(comm);
  f.check_everything();
  double* kept = nullptr;
  {
    const auto scope = f.u.modify();
    kept = scope.data();
  }
  f.shift(hc::star(1));
  const double one = 1;
  if (f.grid.rank() == 1) hc::detail::copy_to_device(kept, &one, sizeof(one));
  EXPECT_ERROR("ghosts of field 'u' on rank 0 differ", f.shift(hc::star(1)));
}

MPI_TEST(Checks, OnRequestRanksInDifferentCallsAreNamed, {1, 1, 3}) {
  const Fields f(comm);
  f.check_everything();
  const bool odd_one = f.grid.rank() == 1;
  EXPECT_ERROR("rank 0 calls apply('shift') while rank 1 calls exchange_halos('u')",
               odd_one ? hc::exchange_halos(f.u) : f.shift({}));
  EXPECT_ERROR("different arguments", f.shift(odd_one ? hc::box(1) : hc::star(1)));
  EXPECT_ERROR("call Probes with different arguments",
               hc::Probes(f.grid, {{0, 0, odd_one ? 1.0 : 0.0}}));
  EXPECT_ERROR("different arguments", (f.shift(hc::star(1)), odd_one ? f.u.mark_modified() : void(),
                                       f.shift(hc::star(1))));
}

}  // namespace
