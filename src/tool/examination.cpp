#include "tool/examination.hpp"

#include <cstdlib>

#include "tool/shared_work.hpp"

namespace halocart::tool {

Examination::Examination(double timeout)
    : watcher_([this, timeout, rank = rank_in(MPI_COMM_WORLD)] { watch(timeout, rank); }) {}

Examination::~Examination() {
  {
    const std::lock_guard lock(mutex_);
    announced_ = -1;
  }
  changed_.notify_one();
  watcher_.join();
}

void Examination::watch(double timeout, int rank) {
  // Rank 0 speaks first, unless it is the one that has stopped.
  const std::chrono::duration<double> patience(timeout + (rank == 0 ? 0 : 2));
  std::unique_lock lock(mutex_);
  while (announced_ >= 0) {
    if (changed_.wait_for(lock, patience, [&, seen = announced_] { return announced_ != seen; }))
      continue;
    fmt::print(stderr, "\nhalocart: rank {}: stalled for {} s in: {}\n", rank, timeout, check_);
    std::this_thread::sleep_for(std::chrono::milliseconds(200));  // for the launcher to read it
    std::_Exit(1);  // this thread may not call MPI; the launcher ends the other ranks
  }
}

void Examination::announce(const std::string& check) {
  {
    const std::lock_guard lock(mutex_);
    check_ = check;
    ++announced_;
  }
  changed_.notify_one();
  if (is_root()) fmt::print("{:<50} ", check + " ...");
  std::fflush(stdout);
  MPI_Barrier(MPI_COMM_WORLD);
}

void Examination::conclude(std::int64_t wrong, const std::string& outcome) {
  const std::vector<std::int64_t> all = from_all(wrong);
  const auto first = std::ranges::find_if(all, [](std::int64_t count) { return count > 0; });
  if (first == all.end()) return say(outcome);
  fail(text("rank ", first - all.begin(), " got ", *first, " wrong values"));
}

void Examination::fail(const std::string& reason) {
  ++failures_;
  say("FAILED: ", reason);
}

void Examination::warn(const std::string& words) {
  ++warnings_;
  say("warning: ", words);
}

int Examination::finish() const {
  say("\nFailures: ", failures_, ". Warnings: ", warnings_, ".");
  return failures_ == 0 ? 0 : 1;
}

}  // namespace halocart::tool
