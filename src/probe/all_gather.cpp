#include "probe/all_gather.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace halocart::detail {

void AllGather::clear() {
  senders_.clear();
  places_.clear();
}

void AllGather::plan() {
  points_from_.assign(size_of(grid_.graph), 0);
  counts_.resize(points_from_.size());
  starts_.resize(points_from_.size());
  for (const int sender : senders_) {
    if (sender >= 0) ++points_from_[sender];
  }
  std::exclusive_scan(points_from_.begin(), points_from_.end(), starts_.begin(), 0);
  // The place after all senders' holds NaN.
  const auto last = static_cast<int>(senders_.size());
  places_.reserve(senders_.size());
  for (const int sender : senders_) places_.push_back(sender >= 0 ? starts_[sender]++ : last);
}

void AllGather::run(std::span<const double> numbers, std::span<const Index> owned, int width,
                    std::vector<double>& all) {
  const Index points = std::ssize(senders_);
  all.resize(points * width);
  if (points == 0) return;
  if (places_.empty()) plan();
  std::ranges::transform(points_from_, counts_.begin(), [&](int count) { return count * width; });
  std::exclusive_scan(counts_.begin(), counts_.end(), starts_.begin(), 0);
  gathered_.resize((points + 1) * width);
  std::fill_n(&gathered_[points * width], width, std::numeric_limits<double>::quiet_NaN());

  for (Index w = 0; w < width; ++w) {
    for (Index slot = 0; slot < std::ssize(owned); ++slot) {
      // Where another owner is the sender, its equal numbers replace these.
      gathered_[Index{places_[owned[slot]]} * width + w] = numbers[slot * width + w];
    }
  }
  MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, gathered_.data(), counts_.data(),
                 starts_.data(), MPI_DOUBLE, grid_.graph);
  for (Index w = 0; w < width; ++w) {
    for (Index point = 0; point < points; ++point)
      all[point * width + w] = gathered_[Index{places_[point]} * width + w];
  }
}

}  // namespace halocart::detail
