// The reproducible sum beside a plain vectorised one, whose bits depend on the split.
//
//   benchmark-sum [CELLS_PER_AXIS [ROUNDS]]

#include "measure.hpp"

namespace benchmark {
namespace {

double plain_sum(const hc::Field<double>& u) {
  const double* values = u.data();
  const auto strides = u.strides();
  const hc::Index3 size = u.block().extents();
  const hc::Index nx = size[0], ny = size[1], y = strides[1], z = strides[2];
  double total = 0;
  Kokkos::parallel_reduce(
      "plain sum", Kokkos::RangePolicy<>(0, size[2]),
      KOKKOS_LAMBDA(hc::Index k, double& sum) {
        // Enough running sums to keep the vector units busy.
        constexpr int lanes = 32;
        Kokkos::Array<double, lanes> sums{};
        for (hc::Index j = 0; j < ny; ++j) {
          const double* row = values + j * y + k * z;
          hc::Index i = 0;
          for (; i + lanes <= nx; i += lanes) {
            for (int lane = 0; lane < lanes; ++lane) sums[lane] += row[i + lane];
          }
          for (; i < nx; ++i) sum += row[i];
        }
        for (int lane = 0; lane < lanes; ++lane) sum += sums[lane];
      },
      total);
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return total;
}

int run(hc::Index n, int rounds) {
  const hc::Field<double> u = smooth_field(hc::Grid(MPI_COMM_WORLD, {.cells = {n, n, n}}));
  double exact = 0;
  double plain = 0;
  std::vector<Contender> contenders{{"sum", [&] { exact = hc::sum(u); }},
                                    {"plain", [&] { plain = plain_sum(u); }}};
  alternate(contenders, rounds);
  if (u.grid().rank() == 0) {
    const std::vector<double> speed = ratios(contenders[1], contenders[0]);
    std::printf("sum %.0f M values/s: %.2f of a plain sum's speed (%.2f to %.2f)\n",
                std::pow(n, 3) / median(contenders[0].seconds) / 1e6, median(speed),
                quantile(speed, 0.25), quantile(speed, 0.75));
  }
  return std::abs(plain / exact - 1) < 1e-10 ? 0 : 1;
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) {
  const halocart::Runtime runtime(argc, argv);
  return benchmark::run(benchmark::argument(argc, argv, 1, 384),
                        static_cast<int>(benchmark::argument(argc, argv, 2, 31)));
}
