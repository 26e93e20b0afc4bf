#include "stencil/presets.hpp"

#include <halocart/detail/base/build.hpp>
#include <halocart/detail/base/device_launch.hpp>

#include "base/value_info.hpp"

namespace halocart::detail {
namespace {

/// The bits of the presets of one type of scalar.
///
/// Most floating-point ones are a NaN with a payload, which arithmetic and conversion between float
/// and double hand on. `fmax` and comparisons drop a NaN, and so does a GPU's arithmetic in single
/// precision. Two of each 16 are therefore huge numbers, one of each sign, which sums and products
/// leave huge. Integers have the huge ones only.
template <class Word>
struct Telltales {
  static constexpr Word sign = Word{1} << (8 * sizeof(Word) - 1);

  Word usual;
  Word huge;
  Word reach;  ///< how far from `huge` the bits of a value may be, to count as its trace
  Word contrary;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Word at(Index n) const {
    return (n & 7) != 5 ? usual : (n & 8) == 0 ? huge : static_cast<Word>(huge ^ sign);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Word shows_in(Word value) const {
    const auto size = static_cast<Word>(value & ~sign);
    return static_cast<Word>(Word{size == usual} |
                             Word{static_cast<Word>(size - huge + reach) <= 2 * reach});
  }
};

/// The ranges, 3e31 to 3e35 and 1e258 to 1e282, lie between the usual stand-ins for "no value".
template <class Function>
void with_telltales(ValueType type, const Function& function) {
  using Short = Telltales<std::uint32_t>;
  using Long = Telltales<std::uint64_t>;
  const bool real = type >= ValueType::float32;
  switch (info(type).scalar_bytes()) {
    case 1:
      return function(Telltales<std::uint8_t>{0x5a, 0x5a, 0, 0xa5});
    case 4:
      return function(real ? Short{0x7fdead51, 0x77123457, 0x03400000, 0x3f800000}
                           : Short{0x5a5a5a5a, 0x5a5a5a5a, 1U << 16U, 0xa5a5a5a5});
    default:
      return function(real ? Long{0x7ffbd5aa20000000, 0x7801234567890abd, 0x0280000000000000,
                                  0x3ff0000000000000}
                           : Long{0x5a5a5a5a5a5a5a5a, 0x5a5a5a5a5a5a5a5a, 0x0001000000000000,
                                  0xa5a5a5a5a5a5a5a5});
  }
}

/// The kernel wrote these bytes as another type.
template <class Word>
using AnyWord [[gnu::may_alias]] = Word;

template <class Word>
struct PresetWord {
  std::byte* first;
  Telltales<Word> telltales;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index n) const {
    reinterpret_cast<AnyWord<Word>*>(first)[n] = telltales.at(n);
  }
};

template <class Word>
struct FindTrace {
  const std::byte* first;
  Telltales<Word> telltales;
  int* found;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Word at(Index n) const {
    return telltales.shows_in(reinterpret_cast<const AnyWord<Word>*>(first)[n]);
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index n) const {
    if (at(n) != 0) *found = 1;
  }
};

Index scalars_in(const Values& values) { return values.count * info(values.type).scalars; }

}  // namespace

void preset(const Values& values, Preset kind) {
  with_telltales(values.type, [&]<class Word>(Telltales<Word> telltales) {
    if (kind == Preset::contrary) telltales.usual = telltales.huge = telltales.contrary;
    const PresetWord<Word> set{values.first, telltales};
    const Index count = scalars_in(values);
    if constexpr (has_device_paths) {
      if (fields_on_device()) return launch_threads("halocart preset", count, set);
    }
    // Whole periods first, which the compiler turns into a few wide stores.
    const Index periods = count / 16;
    for (Index period = 0; period < periods; ++period) {
      for (Index n = 0; n < 16; ++n)
        PresetWord<Word>{set.first + period * 16 * sizeof(Word), telltales}(n);
    }
    for (Index n = periods * 16; n < count; ++n) set(n);
  });
}

void look_for_traces(const Values& values, int* found) {
  if (info(values.type).bytes == 1) return;
  with_telltales(values.type, [&]<class Word>(Telltales<Word> telltales) {
    const FindTrace<Word> find{values.first, telltales, found};
    const Index count = scalars_in(values);
    if constexpr (has_device_paths) {
      if (fields_on_device()) return launch_threads("halocart traces", count, find);
    }
    Word any = 0;
    for (Index n = 0; n < count; ++n) any |= find.at(n);
    if (any != 0) *found = 1;
  });
}

}  // namespace halocart::detail
