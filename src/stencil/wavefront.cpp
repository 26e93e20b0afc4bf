#include "stencil/wavefront.hpp"

#include <halocart/stencil/streaming.hpp>

namespace halocart::detail {
namespace {

/// The plane of an input that is loaded when the first one's is `front`.
Index plane_of(const StepBlock& block, std::size_t input, Index front) {
  return front - block.inputs.front().radius[2] + block.inputs[input].radius[2];
}

}  // namespace

PlaneRing& Wavefront::ring_of(std::size_t input, int level) {
  return rings_[input == 0 && level > 0 ? inputs_ + level - 1 : input];
}

Index Wavefront::lay_out(const StepBlock& block, const Box& tile) {
  tile_ = tile;
  lag_ = block.inputs.front().radius[2];
  inputs_ = block.inputs.size();
  if (rings_.size() < inputs_ + block.depth) rings_.resize(inputs_ + block.depth);
  if (std::ssize(prefetches_) < block.depth) prefetches_.resize(block.depth);
  slots_.assign(block.slots.begin(), block.slots.end());
  wraps_.assign(slots_.size(), {});

  Index bytes = 0;
  std::size_t input = 0;
  for (const Argument& argument : block.arguments) {
    if (argument.role != Role::read) continue;
    const Index3& radius = block.inputs[input].radius;
    const Index planes = 2 * radius[2] + 1 + (input == 0 ? 0 : (block.depth - 1) * lag_);
    for (int level = 0; level < (input == 0 ? block.depth : 1); ++level) {
      const Box wanted = grown(tile, reach_of_steps(block.inputs, input, block.depth - level));
      PlaneRing& ring = ring_of(input, level);
      if (bytes < memory_.capacity()) ring.place(memory_.data() + bytes);
      bytes += ring.lay_out(*argument.field, wanted, radius, planes);
    }
    ++input;
  }
  return bytes;
}

void Wavefront::reserve(const StepBlock& block, const Pieces& tiles, Index first, Index last) {
  Index bytes = 0;
  for (Index n = first; n < last; ++n) bytes = std::max(bytes, lay_out(block, tiles[n]));
  or_abort([&] { memory_.reserve("halocart wavefront", bytes); });
}

/// The next planes of the inputs are fetched bit by bit, while this front's steps are computed. The
/// last step is left out, since it writes to memory.
void Wavefront::share_out_prefetches(const StepBlock& block, Index front) {
  for (std::vector<Prefetch>& list : prefetches_) list.clear();
  const Index parts = block.depth - 1;
  std::size_t input = 0;
  for (const Argument& argument : block.arguments) {
    if (argument.role != Role::read) continue;
    const FieldState& field = *argument.field;
    const Box next =
        intersect(ring_of(input, 0).plane(plane_of(block, input, front) + 1), field.layout.own);
    ++input;
    if (next.empty()) continue;
    const Strides& strides = field.layout.strides;
    const Index lines = ceil_div(next.extent(0) * field.value_bytes, cache_line);
    for (int c = 0; c < field.options.components; ++c) {
      const std::byte* first = field.address(next.lower) + c * strides[3] * field.value_bytes;
      for (Index part = 0; part < parts; ++part) {
        const auto [from, to] = share_of(next.extent(1), part, parts);
        prefetches_[part].push_back({first + from * strides[1] * field.value_bytes,
                                     strides[1] * field.value_bytes, lines, to - from});
      }
    }
  }
}

void Wavefront::load(const StepBlock& block, std::size_t input, Index front) {
  const PlaneRing& ring = ring_of(input, 0);
  const Index k = plane_of(block, input, front);
  if (ring.has_values_at(k)) ring.load(k, block.sources[input]);
  ring.complete(k, false);
}

void Wavefront::compute(const StepBlock& block, int level, Index front) {
  const Index k = front - level * lag_;
  const bool is_last = level == block.depth;
  const Box& region = is_last ? tile_ : ring_of(0, level).region();
  if (k >= region.lower[2] && k < region.upper[2]) {
    std::size_t input = 0;
    for (std::size_t n = 0; n < slots_.size(); ++n) {
      const Role role = block.arguments[n].role;
      if (role == Role::read) ring_of(input++, level - 1).bind(k, slots_[n], wraps_[n]);
      if (role == Role::write && is_last) slots_[n] = block.slots[n];
      if (role == Role::write && !is_last) ring_of(0, level).bind(k, slots_[n], wraps_[n]);
    }
    block.run_plane({{},
                     block.kernel,
                     slots_.data(),
                     &block.positions,
                     with_range(region, 2, k, k + 1),
                     is_last,
                     prefetches_[level - 1]},
                    wraps_.data());
  }
  if (!is_last) ring_of(0, level).complete(k, true);
}

void Wavefront::run(const StepBlock& block, const Box& tile) {
  lay_out(block, tile);
  Index front = tile.lower[2];
  for (std::size_t input = 0; input < inputs_; ++input)
    front = std::min(front, ring_of(input, 0).region().lower[2] - plane_of(block, input, 0));
  for (; front < tile.upper[2] + block.depth * lag_; ++front) {
    for (std::size_t input = 0; input < inputs_; ++input) load(block, input, front);
    share_out_prefetches(block, front);
    for (int level = 1; level <= block.depth; ++level) compute(block, level, front);
  }
  end_streaming();
}

}  // namespace halocart::detail
