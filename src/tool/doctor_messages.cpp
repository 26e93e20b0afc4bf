// Messages of every size around a ring of the ranks. Some MPI installations work for small ones and
// fail past the eager limit, or fall back to a slow transport without a word.

#include <algorithm>
#include <cstring>

#include "internal/basics.hpp"
#include "internal/machine.hpp"
#include "tool/examination.hpp"
#include "tool/shared_work.hpp"

namespace halocart::tool {
namespace {

constexpr Index largest = Index{16} << 20U;
/// Shared memory and cluster networks do better than this; TCP often does not.
constexpr double usual_latency = 15e-6;
constexpr double usual_bandwidth = 1e9;

enum class Route : std::uint8_t { host, staged, direct };

std::vector<std::byte> pattern(Index bytes, int sender) {
  std::vector<std::byte> message(round_up(bytes, 8));
  for (Index n = 0; n < bytes; n += 8) {
    const std::uint64_t word = checksum_term(bytes * 1'000'003 + sender, n) | 0x0101010101010101U;
    std::memcpy(&message[n], &word, 8);
  }
  message.resize(bytes);
  return message;
}

/// Every rank sends to the next one, and receives from the one before.
class Ring {
 public:
  explicit Ring(Route route) : route_(route) {
    out_.reserve("halocart doctor", largest);
    in_.reserve("halocart doctor", largest);
  }

  /// Returns how many bytes arrive wrong.
  [[nodiscard]] Index verify(Index bytes) const {
    std::memcpy(out_.host(), pattern(bytes, rank_).data(), bytes);
    std::memset(in_.host(), 0, bytes);
    if (route_ != Route::host) {
      out_.to_device(bytes);
      in_.to_device(bytes);
      std::memset(out_.host(), 0, bytes);
    }
    pass(bytes);
    if (route_ != Route::host) in_.to_host(bytes);
    const std::vector<std::byte> expected = pattern(bytes, before_);
    Index wrong = 0;
    for (Index n = 0; n < bytes; ++n) wrong += in_.host()[n] == expected[n] ? 0 : 1;
    return wrong;
  }

  /// The median time of a pass, on the slowest rank.
  [[nodiscard]] double seconds(Index bytes) const {
    std::vector<double> times(std::clamp<Index>(largest / bytes, 5, 41));
    for (double& time : times) {
      const Stopwatch stopwatch(time);
      pass(bytes);
    }
    std::ranges::sort(times);
    return std::ranges::max(from_all(times[times.size() / 2]));
  }

 private:
  void pass(Index bytes) const {
    const bool direct = route_ == Route::direct;
    const auto count = static_cast<int>(bytes);
    if (route_ == Route::staged) out_.to_host(bytes);
    MPI_Sendrecv(direct ? out_.device() : out_.host(), count, MPI_BYTE, (rank_ + 1) % size_, 0,
                 direct ? in_.device() : in_.host(), count, MPI_BYTE, before_, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    if (route_ == Route::staged) in_.to_device(bytes);
  }

  Route route_;
  int rank_ = rank_in(MPI_COMM_WORLD);
  int size_ = size_of(MPI_COMM_WORLD);
  int before_ = (rank_ + size_ - 1) % size_;
  SharedBuffer out_;
  SharedBuffer in_;
};

void examine_route(Examination& examination, Route route, const char* name, bool judge_speed) {
  say("");
  const Ring ring(route);
  double latency = 0;
  double bandwidth = 0;
  for (Index bytes = 1; bytes <= largest; bytes *= 4) {
    examination.announce(text("Sending ", bytes_text(static_cast<double>(bytes)), " ", name));
    const Index wrong = ring.verify(bytes);
    const double seconds = ring.seconds(bytes);
    const double rate = static_cast<double>(bytes) / seconds;
    examination.conclude(wrong,
                         fmt::format("ok {:>10.1f} us {:>8.3f} GB/s", 1e6 * seconds, rate / 1e9));
    if (bytes == 1) latency = seconds;
    bandwidth = std::max(bandwidth, rate);
  }
  say(fmt::format("Latency {:.1f} us, bandwidth {:.2f} GB/s", 1e6 * latency, bandwidth / 1e9));
  if (judge_speed && (latency > usual_latency || bandwidth < usual_bandwidth))
    examination.warn("that is slow; MPI may have fallen back to TCP");
}

}  // namespace

void examine_messages(Examination& examination, bool crowded) {
  examine_route(examination, Route::host, "from host memory", !crowded);
  if (!fields_on_device()) return;
  examine_route(examination, Route::staged, "from the device, staged", false);
  // The ranks may differ, and each must take part.
  if (std::ranges::min(from_all(sends_directly(ranks_on_node(MPI_COMM_WORLD)) ? 1 : 0)) == 1)
    examine_route(examination, Route::direct, "from the device, directly", false);
}

}  // namespace halocart::tool
