// Hands a field to a vendor library between two stencils: cuBLAS mixes its components at every
// point, as a linear reaction would. Needs a Kokkos with CUDA.

#include <cstdio>

#include <cublas_v2.h>

#include <halocart/halocart.hpp>
namespace hc = halocart;

namespace {

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw hc::Error(cublasGetStatusString(status));
}

void diffuse(const hc::Field<double>& u, const hc::Field<double>& next) {
  hc::apply(
      "diffuse", hc::read(u, hc::star(1)), hc::write(next),
      KOKKOS_LAMBDA(hc::In<double> in, hc::Out<double> out) {
        for (int c = 0; c < 2; ++c) {
          const hc::In<double> t = in[c];
          out[c]() = 0.4 * t() + 0.1 * (t(-1, 0, 0) + t(1, 0, 0) + t(0, -1, 0) + t(0, 1, 0) +
                                        t(0, 0, -1) + t(0, 0, 1));
        }
      });
  hc::swap_values(u, next);
}

/// Turns each point's two components by an angle. The ghosts and the padding between the rows are
/// turned too, which does no harm and makes it one call.
void rotate(cublasHandle_t cublas, const hc::Field<double>& u, double cosine, double sine) {
  const auto [nx, ny, nz] = u.block().extents();
  const auto [x, y, z, component] = u.strides();
  const auto count = static_cast<int>(nx + (ny - 1) * y + (nz - 1) * z);
  // On halocart's stream it follows the stencil before it, and precedes the next, with no fence.
  check(cublasSetStream(cublas, u.execution_space().cuda_stream()));
  const auto scope = u.modify();
  check(cublasDrot(cublas, count, scope.data(), 1, scope.data() + component, 1, &cosine, &sine));
}

}  // namespace

int main(int argc, char** argv) {
  const hc::Runtime runtime(argc, argv);
  const hc::Grid grid(MPI_COMM_WORLD, {.cells = {64, 64, 64}, .periodic = {true, true, true}});
  const hc::Field<double> u(grid, "u", {.components = 2});
  const hc::Field<double> next = u.like("next");
  u.fill(KOKKOS_LAMBDA(hc::Position p, int c) { return c == 0 ? 2 * p.x : 0.0; });

  cublasHandle_t cublas = nullptr;
  check(cublasCreate(&cublas));
  diffuse(u, next);
  rotate(cublas, u, 0.6, 0.8);
  diffuse(u, next);
  const auto cells = static_cast<double>(u.domain().count());
  const double first = hc::sum(u, 0) / cells;
  const double second = hc::sum(u, 1) / cells;
  check(cublasDestroy(cublas));

  // Diffusion keeps the means, so they have turned from (1, 0).
  if (grid.rank() == 0) std::printf("means %g and %g\n", first, second);
  return std::abs(first - 0.6) + std::abs(second + 0.8) < 1e-12 ? 0 : 1;
}
