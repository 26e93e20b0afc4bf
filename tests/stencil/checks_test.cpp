#include "base/buffer.hpp"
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

MPI_TEST(Checks, AnAccessOutsideTheShapeIsNamed, {1, 1, 2}) {
  if (!hc::detail::checked) GTEST_SKIP() << "the build is not checked";
  const Fields f(comm);
  EXPECT_ERROR("stencil 'shift' reads 'u' at offset (1, 0, 0)", f.shift({}, {.di = 1}));
  EXPECT_ERROR("at offset (1, -1, 0), outside its shape, which is a star",
               f.shift(hc::star(1), {.di = 1, .dj = -1}));
  EXPECT_ERROR("component 1 of 'u'", f.shift({}, {.component = 1}));
  EXPECT_ERROR("leaves a value of 'u' unassigned, or reads it first",
               hc::apply("s", hc::write(f.u), hc::write(f.v), Increment{}));
}

MPI_TEST(Checks, AnUnassignedValueIsNamedWhereStoresAreStreamed, {1, 1, 1}) {
  if (!hc::detail::checked) GTEST_SKIP() << "the build is not checked";
  const hc::Grid grid(comm,
                      {.cells = {64, 2, 2}});  // whole chunks, so that every store is streamed
  hc::detail::state_of(grid).thresholds.cache_bytes = 0;
  const hc::Field<double> u(grid, "u");
  EXPECT_ERROR("leaves a value of 'u' unassigned, or reads it first",
               hc::apply("s", hc::write(u), hc::write(u.like("v")), Increment{}));
}

MPI_TEST(Checks, AnUnannouncedWriteIsNamed, {1, 1, 2}) {
  if (!hc::detail::checked) GTEST_SKIP() << "the build is not checked";
  const Fields f(comm);
  f.shift(hc::star(1));
  const double one = 1;
  if (f.grid.rank() == 1) hc::detail::copy_to_device(f.u.data(), &one, sizeof(one));
  EXPECT_ERROR("ghosts of field 'u' on rank 0 differ", f.shift(hc::star(1)));
}

MPI_TEST(Checks, RanksInDifferentCallsAreNamed, {1, 1, 3}) {
  if (!hc::detail::checked) GTEST_SKIP() << "the build is not checked";
  const Fields f(comm);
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
