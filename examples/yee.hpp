#pragma once

// Maxwell's equations in a box with conducting walls, on Yee's grid: E lies on the cells' edges and
// H on their faces. The speed of light is 1.

#include <halocart/halocart.hpp>

namespace yee {

namespace hc = halocart;

/// A step of one component: `rate` times the curl of `a` and `b`, the two others of the other
/// field. They are differenced along the axes B and A, from offset `From` to the next.
template <int A, int B, int From>
struct Curl {
  static hc::Shape along(int axis) {
    hc::Shape shape;
    shape.lower.at(axis) = From;
    shape.upper.at(axis) = From + 1;
    return shape;
  }

  template <int Axis>
  KOKKOS_FORCEINLINE_FUNCTION static double difference(const hc::In<double>& f) {
    constexpr int x = Axis == 0 ? 1 : 0;
    constexpr int y = Axis == 1 ? 1 : 0;
    constexpr int z = Axis == 2 ? 1 : 0;
    return f(x * (From + 1), y * (From + 1), z * (From + 1)) - f(x * From, y * From, z * From);
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(hc::Out<double> f, hc::In<double> a,
                                              hc::In<double> b) const {
    f() += rate * (difference<A>(b) - difference<B>(a));
  }

  double rate;
};

struct Cavity {
  using Fields = std::array<hc::Field<double>, 3>;

  explicit Cavity(const hc::Grid& grid)
      : e{{{grid, "ex", {.location = hc::Location::x_edge}},
           {grid, "ey", {.location = hc::Location::y_edge}},
           {grid, "ez", {.location = hc::Location::z_edge}}}},
        h{{{grid, "hx", {.location = hc::Location::x_face}},
           {grid, "hy", {.location = hc::Location::y_face}},
           {grid, "hz", {.location = hc::Location::z_face}}}} {
    // In a conductor, E has no part along the wall.
    for (int wall = 0; wall < 6; ++wall) {
      for (int axis = 0; axis < 3; ++axis) {
        if (axis != wall / 2)
          e.at(axis).set_boundary(hc::dirichlet(0.0), static_cast<hc::Wall>(wall));
      }
    }
  }

  /// Hands the six stencils of a step to `apply`. `rate` is the time step over the cells' size.
  template <class Apply>
  void step(double rate, const Apply& apply) const {
    add_curls<0>("H", h, e, -rate, apply);
    add_curls<-1>("E", e, h, rate, apply);
  }

  template <int From, class Apply>
  static void add_curls(const char* label, const Fields& to, const Fields& from, double rate,
                        const Apply& apply) {
    const auto add = [&]<int A, int B>(const Curl<A, B, From>& curl) {
      apply(label, hc::update(to[3 - A - B]), hc::read(from[A], curl.along(B)),
            hc::read(from[B], curl.along(A)), curl);
    };
    add(Curl<1, 2, From>{rate});
    add(Curl<2, 0, From>{rate});
    add(Curl<0, 1, From>{rate});
  }

  Fields e, h;
};

}  // namespace yee
