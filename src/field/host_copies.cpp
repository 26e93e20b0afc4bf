#include "field/host_copies.hpp"

#include <halocart/detail/base/for_each_part.hpp>
#include <halocart/detail/field/field_core.hpp>

namespace halocart::detail {
namespace {

StridedCopy copy_of(const FieldState& field, const Box& box, void* to, const Strides& to_strides,
                    const void* from, const Strides& from_strides, int component = all_components) {
  return {to,
          to_strides,
          from,
          from_strides,
          box.extents(),
          field.components(component).count,
          field.value_bytes};
}

/// Calls `move(piece, buffer, its strides, bytes, offset in the host's array)` for each piece.
template <class Move>
void stage(const FieldState& field, const Box& box, const Strides& strides, int component,
           const Move& move) {
  const Pieces pieces = staging_pieces(field, box);
  SharedBuffer& buffer = field.grid.staging;
  or_abort([&] { buffer.reserve("halocart staging", pieces[0].count() * field.point_bytes()); });
  for (Index n = 0; n < pieces.count(); ++n) {
    const Box piece = pieces[n];
    move(piece, buffer, dense_strides(piece.extents()),
         piece.count() * field.components(component).count * field.value_bytes,
         offset_of(relative_to(piece.lower, box.lower), strides) * field.value_bytes);
  }
}

Strides strides_of(const FieldState& field, const ArrayLayout& layout) {
  return layout.strides == Strides{} ? dense_strides(field.layout.own.upper) : layout.strides;
}

}  // namespace

void download(const FieldState& field, const Box& box, void* host, const Strides& strides,
              int component) {
  const auto from_field = [&](const Box& piece, void* to, const Strides& steps) {
    return copy_of(field, piece, to, steps,
                   field.address(piece.lower, field.components(component).first),
                   field.layout.strides, component);
  };
  if (!fields_on_device()) return copy_on_host(from_field(box, host, strides));
  stage(field, box, strides, component,
        [&](const Box& piece, const SharedBuffer& buffer, const Strides& dense, Index bytes,
            Index at) {
          copy_on_device(from_field(piece, buffer.device(), dense));
          buffer.to_host(bytes);
          copy_on_host(copy_of(field, piece, static_cast<std::byte*>(host) + at, strides,
                               buffer.host(), dense, component));
        });
}

void upload(const FieldState& field, const Box& box, const void* host, const Strides& strides,
            int component) {
  const auto to_field = [&](const Box& piece, const void* from, const Strides& steps) {
    return copy_of(field, piece, field.address(piece.lower, field.components(component).first),
                   field.layout.strides, from, steps, component);
  };
  if (!fields_on_device()) return copy_on_host(to_field(box, host, strides));
  stage(field, box, strides, component,
        [&](const Box& piece, const SharedBuffer& buffer, const Strides& dense, Index bytes,
            Index at) {
          copy_on_host(copy_of(field, piece, buffer.host(), dense,
                               static_cast<const std::byte*>(host) + at, strides, component));
          buffer.to_device(bytes);
          copy_on_device(to_field(piece, buffer.device(), dense));
        });
}

void copy_in(FieldState& field, const void* source, const ArrayLayout& layout) {
  field.grid.check_call("copy_from", field.name);
  require_writable("copy_from", field);
  const Box& own = field.layout.own;
  const Strides strides = strides_of(field, layout);
  if (layout.memory == Memory::host) {
    upload(field, own, source, strides);
  } else {
    copy_on_device(
        copy_of(field, own, field.storage.origin, field.layout.strides, source, strides));
  }
  after_overwrite(field);
  wait_for_device(Wait::copy_from);
}

void copy_out(const FieldState& field, void* target, const ArrayLayout& layout) {
  const Box& own = field.layout.own;
  const Strides strides = strides_of(field, layout);
  if (layout.memory == Memory::host) return download(field, own, target, strides);
  copy_on_device(copy_of(field, own, target, strides, field.storage.origin, field.layout.strides));
  wait_for_device(Wait::copy_to);
}

void fill_from_host(FieldState& field, int component,
                    FunctionRef<void(const Position&, int, void*)> evaluate) {
  field.grid.check_call("fill_from_host", field.name);
  require_writable("fill_from_host", field);
  const std::pair chosen = chosen_components("fill_from_host", component, field);
  after_write(field);  // also where it fails half way
  agree(field.grid.graph, [&] {
    const PositionTable positions = host_positions(field);
    const Pieces pieces = staging_pieces(field, field.layout.own);
    std::vector<std::byte> values(pieces[0].count() * field.point_bytes());
    for (Index n = 0; n < pieces.count(); ++n) {
      std::byte* value = values.data();
      for (int c = chosen.first; c < chosen.second; ++c) {
        loop_over(pieces[n], [&](Index i, Index j, Index k) {
          evaluate(positions.at(i, j, k), c, value);
          value += field.value_bytes;
        });
      }
      upload(field, pieces[n], values.data(), dense_strides(pieces[n].extents()), component);
    }
  });
  after_fill(field, component);
}

}  // namespace halocart::detail
