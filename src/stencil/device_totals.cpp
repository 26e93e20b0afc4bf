#include "stencil/device_totals.hpp"

#include <halocart/detail/base/for_each_point.hpp>

#include "base/boxes.hpp"
#include "base/strided.hpp"
#include "stencil/order_keys.hpp"

namespace halocart::detail {
namespace {

/// The type that GPUs have 64-bit atomics for.
using Word = unsigned long long;

constexpr Index terms_per_thread = 32;
constexpr Index most_copies = 64;
/// Turns keys into unsigned numbers in the same order, so that a zeroed word loses to all.
constexpr Word sign_bit = Word{1} << 63U;

struct AddAtomically {
  Word* words;
  KOKKOS_INLINE_FUNCTION void operator()(int word, std::int64_t amount) const {
    if (amount != 0) Kokkos::atomic_add(words + word, static_cast<Word>(amount));
  }
};

/// The terms are `runs` runs of `length` for each entry. `lanes` threads share a run, each taking
/// every `lanes`-th term, so that their reads coalesce.
struct GatherTerms {
  const void* terms;
  Word* results;
  Role role;
  bool integer;
  bool entry_fastest;
  Index length, lanes, step, entry_step, run_step;
  Index copies, copy_step, words;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, Index j, Index run) const {
    const Index lane = entry_fastest ? j : i;
    const Index entry = entry_fastest ? i : j;
    const Index first = lane * step + entry * entry_step + run * run_step;
    const Index count = (length - lane + lanes - 1) / lanes;
    const Index stride = lanes * step;
    Word* result = results + (lane + run) % copies * copy_step + entry * words;
    const double* reals = static_cast<const double*>(terms) + first;
    const std::int64_t* integers = static_cast<const std::int64_t*>(terms) + first;
    if (role != Role::sum) {
      const std::int64_t flip = role == Role::min ? -1 : 0;
      std::int64_t largest = INT64_MIN;
      for (Index n = 0; n < count; ++n) {
        const std::int64_t key =
            integer ? key_of(integers[n * stride], flip) : key_of(reals[n * stride], flip);
        largest = key > largest ? key : largest;
      }
      Kokkos::atomic_fetch_max(result, static_cast<Word>(largest) ^ sign_bit);
    } else if (integer) {
      Word sum = 0;
      for (Index n = 0; n < count; ++n) sum += static_cast<Word>(integers[n * stride]);
      Kokkos::atomic_add(result, sum);
    } else {
      // A fixed number of them stays in registers, and is never written back.
      Kokkos::Array<double, terms_per_thread> own;
      for (Index n = 0; n < terms_per_thread; ++n) own[n] = n < count ? reals[n * stride] : 0;
      while (exact::extract(own.data(), terms_per_thread, 1, AddAtomically{result})) {
      }
    }
  }
};

}  // namespace

void DeviceTotals::reset(std::span<const Argument> arguments, const Index3& extents) {
  arguments_ = arguments;
  places_.clear();
  words_ = 0;
  for (const Argument& argument : arguments) {
    const Index entries = !is_reduction(argument.role) ? 0
                          : argument.kept_axis < 0     ? 1
                                                       : extents[argument.kept_axis];
    const Place place{words_, ceil_div(most_copies, std::max<Index>(entries, 1)), entries,
                      argument.role == Role::sum && !argument.integer ? exact::words : 1};
    places_.push_back(place);
    words_ += place.copies * place.entries * place.words;
  }
  results_.reserve("halocart totals", words_ * 8);
  clear_on_device(results_.device(), words_ * 8);
}

void DeviceTotals::add(std::size_t n, const void* terms, const Box& box) const {
  const Argument& argument = arguments_[n];
  const Place& place = places_[n];
  const int kept = argument.kept_axis;
  const Strides dense = dense_strides(box.extents());
  const Index entries = kept < 0 ? 1 : box.extent(kept);
  const Index runs = kept == 1 ? box.extent(2) : 1;
  const Index length = box.count() / entries / runs;
  const Index lanes = ceil_div(length, terms_per_thread);
  const GatherTerms gather{.terms = terms,
                           .results = results_.device<Word>() + place.start +
                                      (kept < 0 ? 0 : box.lower[kept]) * place.words,
                           .role = argument.role,
                           .integer = argument.integer,
                           .entry_fastest = kept == 0,
                           .length = length,
                           .lanes = lanes,
                           .step = kept == 0 ? dense[1] : 1,
                           .entry_step = kept < 0 ? 0 : dense[kept],
                           .run_step = dense[2],
                           .copies = place.copies,
                           .copy_step = place.entries * place.words,
                           .words = place.words};
  Box threads{{}, {lanes, entries, runs}};
  if (kept == 0) std::swap(threads.upper[0], threads.upper[1]);
  launch_on_device("halocart totals", threads, gather);
}

void DeviceTotals::add_to(Totals& totals) const {
  results_.to_host(words_ * 8);
  auto* words = results_.host<std::int64_t>();
  for (std::size_t n = 0; n < places_.size(); ++n) {
    const Place& place = places_[n];
    for (Index slot = 0; slot < place.copies * place.entries; ++slot, words += place.words) {
      if (arguments_[n].role != Role::sum) words[0] ^= static_cast<std::int64_t>(sign_bit);
      totals.add_partial(n, slot % place.entries, words);
    }
  }
}

}  // namespace halocart::detail
