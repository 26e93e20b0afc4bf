#include "stencil/totals.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "stencil/order_keys.hpp"

namespace halocart::detail {
namespace {

constexpr std::int64_t highest = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t lowest = std::numeric_limits<std::int64_t>::min();
constexpr std::size_t words_per_sum = sizeof(ExactSum) / sizeof(std::int64_t);

std::int64_t flip_for(Role role) { return role == Role::min ? -1 : 0; }

template <class T>
T value_of(std::int64_t key, std::int64_t flip) {
  if constexpr (std::is_integral_v<T>) {
    return key ^ flip;
  } else {
    if (key == highest) return std::numeric_limits<double>::quiet_NaN();
    if (key == lowest) key = key_of(-std::numeric_limits<double>::infinity(), 0);  // no points
    return std::bit_cast<double>(ordered(key ^ flip));
  }
}

template <class T>
std::int64_t largest_key(std::span<const T> terms, std::int64_t flip, std::int64_t largest) {
  for (const T term : terms) largest = std::max(largest, key_of(term, flip));
  return largest;
}

void all_reduce(void* words, std::size_t count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  constexpr std::size_t piece = std::size_t{1} << 27U;
  for (std::size_t done = 0; done < count; done += piece) {
    MPI_Allreduce(MPI_IN_PLACE, static_cast<std::int64_t*>(words) + done,
                  static_cast<int>(std::min(piece, count - done)), type, op, comm);
  }
}

}  // namespace

void Totals::reset(std::span<const Argument> arguments, const Index3& extents) {
  arguments_ = arguments;
  extents_ = extents;
  starts_.clear();
  real_sums_.clear();
  integer_sums_.clear();
  maxima_.clear();
  for (const Argument& argument : arguments) {
    const auto append = [&](auto& list, const auto& nothing) {
      starts_.push_back(std::ssize(list));
      list.resize(list.size() + (argument.kept_axis < 0 ? 1 : extents[argument.kept_axis]),
                  nothing);
    };
    if (!is_reduction(argument.role)) {
      starts_.push_back(0);
    } else if (argument.role != Role::sum) {
      append(maxima_, lowest);
    } else if (argument.integer) {
      append(integer_sums_, std::uint64_t{0});
    } else {
      append(real_sums_, ExactSum());
    }
  }
}

void Totals::add_run(std::size_t n, Index entry, const void* terms, Index first, Index count) {
  const Argument& argument = arguments_[n];
  const Index at = starts_[n] + entry;
  const std::span reals(static_cast<const double*>(terms) + first, count);
  const std::span integers(static_cast<const std::int64_t*>(terms) + first, count);
  if (argument.role != Role::sum) {
    const std::int64_t flip = flip_for(argument.role);
    maxima_[at] = argument.integer ? largest_key<std::int64_t>(integers, flip, maxima_[at])
                                   : largest_key<double>(reals, flip, maxima_[at]);
  } else if (argument.integer) {
    std::uint64_t sum = 0;
    for (const std::int64_t term : integers) sum += static_cast<std::uint64_t>(term);
    integer_sums_[at] += sum;
  } else if (count == 1) {
    real_sums_[at].add(reals[0]);
  } else {
    real_sums_[at].add_all(reals);
  }
}

void Totals::add(std::size_t n, const void* terms, const Box& box) {
  const int kept = arguments_[n].kept_axis;
  if (kept < 0) return add_run(n, 0, terms, 0, box.count());
  Index run = 1;  // consecutive terms with one index along the kept axis
  for (int axis = 0; axis < kept; ++axis) run *= box.extent(axis);
  for (Index first = 0, entry = box.lower[kept]; first < box.count(); first += run) {
    add_run(n, entry, terms, first, run);
    if (++entry == box.upper[kept]) entry = box.lower[kept];
  }
}

void Totals::add_partial(std::size_t n, Index entry, const std::int64_t* words) {
  const Index at = starts_[n] + entry;
  if (arguments_[n].role != Role::sum) {
    maxima_[at] = std::max(maxima_[at], words[0]);
  } else if (arguments_[n].integer) {
    integer_sums_[at] += static_cast<std::uint64_t>(words[0]);
  } else {
    ExactSum::Words sum{};
    std::copy_n(words, sum.size(), sum.begin());
    real_sums_[at].add_words(sum);
  }
}

void Totals::merge(const Totals& other) {
  for (std::size_t n = 0; n < real_sums_.size(); ++n)
    real_sums_[n].add_words(other.real_sums_[n].words());
  for (std::size_t n = 0; n < integer_sums_.size(); ++n) integer_sums_[n] += other.integer_sums_[n];
  for (std::size_t n = 0; n < maxima_.size(); ++n)
    maxima_[n] = std::max(maxima_[n], other.maxima_[n]);
}

template <class T>
void Totals::store_results(std::size_t n) const {
  const Argument& argument = arguments_[n];
  std::span results(static_cast<T*>(argument.result), 1);
  if (argument.kept_axis >= 0) {
    auto& profile = *static_cast<std::vector<T>*>(argument.result);
    profile.resize(extents_[argument.kept_axis]);
    results = profile;
  }
  Index at = starts_[n];
  for (T& result : results) {
    if (argument.role != Role::sum) {
      result = value_of<T>(maxima_[at], flip_for(argument.role));
    } else if constexpr (std::is_integral_v<T>) {
      result = static_cast<T>(integer_sums_[at]);
    } else {
      result = real_sums_[at].rounded();
    }
    ++at;
  }
}

void Totals::deliver(MPI_Comm comm) {
  for (ExactSum& sum : real_sums_) sum.carry();
  all_reduce(real_sums_.data(), real_sums_.size() * words_per_sum, MPI_INT64_T, MPI_SUM, comm);
  all_reduce(integer_sums_.data(), integer_sums_.size(), MPI_UINT64_T, MPI_SUM, comm);
  all_reduce(maxima_.data(), maxima_.size(), MPI_INT64_T, MPI_MAX, comm);
  for (std::size_t n = 0; n < arguments_.size(); ++n) {
    if (!is_reduction(arguments_[n].role)) continue;
    arguments_[n].integer ? store_results<std::int64_t>(n) : store_results<double>(n);
  }
}

}  // namespace halocart::detail
