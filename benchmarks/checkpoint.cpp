// A checkpoint, with its verification, beside a plain write and sync of as many bytes.
//
//   benchmark-checkpoint [cells along each axis] [rounds] [directory]

#include <filesystem>

#include <fcntl.h>
#include <unistd.h>

#include "measure.hpp"

namespace hc = halocart;
namespace fs = std::filesystem;

namespace {

/// Every rank writes its share of one new file from a ready array, in large blocks.
void write_plainly(const fs::path& path, const std::vector<double>& values, hc::Index offset) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT, 0666);
  const auto* bytes = reinterpret_cast<const char*>(values.data());
  for (hc::Index done = 0, all = 8 * std::ssize(values); done < all;) {
    const ssize_t written =
        pwrite(file, bytes + done, std::min<hc::Index>(all - done, 16 << 20), offset + done);
    if (written <= 0) throw hc::Error("cannot write " + path.string());
    done += written;
  }
  if (fsync(file) != 0 || close(file) != 0) throw hc::Error("cannot sync " + path.string());
}

}  // namespace

int main(int argc, char** argv) {
  const hc::Runtime runtime(argc, argv);
  const hc::Index n = benchmark::argument(argc, argv, 1, 512);
  const auto rounds = static_cast<int>(benchmark::argument(argc, argv, 2, 7));
  const fs::path path = fs::path(argc > 3 ? argv[3] : ".") / "benchmark-checkpoint.tmp";
  const hc::Grid grid(MPI_COMM_WORLD, {.cells = {n, n, n}});
  const hc::Field<double> u = benchmark::smooth_field(grid);

  const double memory = benchmark::memory_bytes("VmHWM:");
  hc::write_checkpoint(path, u);
  hc::read_checkpoint(path, u);
  const double staging = benchmark::memory_bytes("VmHWM:") - memory;

  std::vector<double> values(u.block().count());
  u.copy_to(values.data());
  hc::Index offset = 0;
  for (int rank = 0; rank < grid.rank(); ++rank) offset += 8 * grid.block(rank).count();
  benchmark::Contender plain{"plain", [&] { write_plainly(path, values, offset); }};
  benchmark::Contender ours{"checkpoint", [&] { hc::write_checkpoint(path, u); }};
  for (int round = 0; round < rounds; ++round) {
    for (benchmark::Contender* contender : {&plain, &ours}) {
      if (grid.rank() == 0) fs::remove(path);
      sync();  // freeing the old file's blocks is no part of either
      contender->seconds.push_back(benchmark::seconds_of(contender->work));
    }
  }
  if (grid.rank() != 0) return 0;
  fs::remove(path);
  const std::vector<double> ratios = benchmark::ratios(ours, plain);
  std::printf("%.0f MiB on %d ranks: checkpoint %.2f s, plain write and sync %.2f s\n",
              8 * static_cast<double>(n * n * n) / (1 << 20), grid.size(),
              benchmark::median(ours.seconds), benchmark::median(plain.seconds));
  std::printf("ratio %.2f (%.2f to %.2f); writing and reading raised the peak memory by %.0f MiB\n",
              benchmark::median(ratios), benchmark::quantile(ratios, 0),
              benchmark::quantile(ratios, 1), staging / (1 << 20));
}
