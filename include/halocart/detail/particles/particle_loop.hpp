#pragma once

// The loop around a kernel for particles.

#include <tuple>

#include <halocart/detail/base/for_each_point.hpp>
#include <halocart/detail/stencil/cursor.hpp>
#include <halocart/particles/particle.hpp>

namespace halocart::detail {

struct ParticleState;

KOKKOS_FORCEINLINE_FUNCTION void mark(const MarkList& list, Index n) {
  list.places[Kokkos::atomic_fetch_add(list.count, 1ULL)] = n;
}

/// What a loop needs beside its kernel.
struct ParticleFrame {
  Columns columns;
  /// A particle that is not from `lower` up to but not including `upper` is listed as a stray.
  Kokkos::Array<double, 3> lower, upper;
  MarkList strays;
};

/// `launch(frame, slots, places)` runs the kernel on some of this rank's particles. Afterwards all
/// are redistributed. Collective.
void run_on_particles(ParticleState& set, std::string_view label,
                      std::span<const Argument> reductions,
                      FunctionRef<void(const ParticleFrame&, const Slot*, const Box&)> launch);

template <class Kernel, class Indices, class... Reductions>
struct ParticleLoop;

template <class Kernel, std::size_t... I, class... Reductions>
struct ParticleLoop<Kernel, std::index_sequence<I...>, Reductions...> {
  Kernel kernel;
  ParticleFrame frame;
  Kokkos::Array<Slot, sizeof...(I) + 1> slots;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index n, Index /*j*/, Index /*k*/) const {
    const Particle p(frame.columns, n);
    visit(p, Cursor<Reductions>(slots[I], PositionTable{}, n, 0, 0).at(0)...);
    const bool stays = p.x >= frame.lower[0] && p.x < frame.upper[0] && p.y >= frame.lower[1] &&
                       p.y < frame.upper[1] && p.z >= frame.lower[2] && p.z < frame.upper[2] &&
                       frame.columns.ids()[n] != removed_id;
    if (!stays) mark(frame.strays, n);
  }

  template <class... Terms>
  KOKKOS_FORCEINLINE_FUNCTION void visit(const Particle& p, const Terms&... terms) const {
    // A removed one is still there if the call that removed it has ended in an Error.
    if (p.id != removed_id) kernel(p, terms...);
  }
};

/// `given` has the reductions, and then the kernel.
template <class... Given, std::size_t... I>
void run_last_on(ParticleState& set, std::string_view label,
                 const std::tuple<const Given&...>& given,
                 std::index_sequence<I...> /*reductions*/) {
  using All = std::tuple<Given...>;
  static_assert(
      ((std::is_same_v<std::tuple_element_t<I, All>, Typed<Out<double>, Use::term>> ||
        std::is_same_v<std::tuple_element_t<I, All>, Typed<Out<std::int64_t>, Use::term>>) &&
       ...),
      "before a kernel for particles come only sum_into, min_into and max_into");
  using Loop = ParticleLoop<std::tuple_element_t<sizeof...(I), All>, std::index_sequence<I...>,
                            std::tuple_element_t<I, All>...>;
  const std::array<Argument, sizeof...(I)> reductions{std::get<I>(given)...};
  run_on_particles(
      set, label, reductions,
      [&](const ParticleFrame& frame, [[maybe_unused]] const Slot* slots, const Box& places) {
        for_each_point(label, places, Loop{std::get<sizeof...(I)>(given), frame, {{slots[I]...}}});
      });
}

}  // namespace halocart::detail
