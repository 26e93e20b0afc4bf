#pragma once

// How the ranks of the tool share a file.

#include <cmath>
#include <optional>

#include <fmt/format.h>

#include "app/program.hpp"
#include "internal/basics.hpp"
#include "internal/files.hpp"

namespace halocart::tool {

using namespace halocart::internal;
using app::detail::blaming_input;

inline bool is_root() { return rank_in(MPI_COMM_WORLD) == 0; }

template <class... Parts>
void say(const Parts&... parts) {
  if (is_root()) fmt::print("{}\n", printable(text(parts...)));
}

inline StoredFile open_everywhere(const std::string& path) {
  std::optional<StoredFile> file;
  agree(MPI_COMM_WORLD, [&] { file.emplace(path); });
  return file.value();
}

inline Choice choose_in(const StoredFile& file, const std::string& name) {
  const bool is_checkpoint = file.info().kind == checkpoint_kind;
  return choose(
      text(quoted(file.path()), is_checkpoint ? ", a checkpoint without derived fields," : ""),
      file.info().fields, name);
}

inline Pieces pieces_of(const FieldInfo& field, const Box& box) {
  return Pieces::of_at_most(box, (Index{1} << 19U) / numbers_per_point(field));
}

/// Calls `visit` with this rank's share of the field, which follows that of the rank before.
inline void for_own_pieces(const FieldInfo& field, FunctionRef<void(const Box&)> visit) {
  const Pieces pieces = pieces_of(field, {{}, field.count});
  const auto share = share_of(pieces.count(), rank_in(MPI_COMM_WORLD), size_of(MPI_COMM_WORLD));
  agree(MPI_COMM_WORLD, [&] {
    for (Index n = share[0]; n < share[1]; ++n) visit(pieces[n]);
  });
}

/// Each rank's `own`, in the order of the ranks.
template <class T>
std::vector<T> from_all(const T& own) {
  std::vector<T> all(size_of(MPI_COMM_WORLD));
  MPI_Allgather(&own, sizeof(T), MPI_BYTE, all.data(), sizeof(T), MPI_BYTE, MPI_COMM_WORLD);
  return all;
}

/// Nothing unless `words`, between blanks, are a finite number.
inline std::optional<double> number_in(std::string_view words) {
  words.remove_prefix(std::min(words.find_first_not_of(' '), words.size()));
  return parse_number(std::string(words.substr(0, words.find_last_not_of(' ') + 1)));
}

/// A value as it is stored: with the digits of its own type.
inline std::string value_text(const StoredNumber& number, ValueType type) {
  const auto [value, rest] = number;
  if (type == ValueType::uint64) return to_text(static_cast<std::uint64_t>(value) + rest);
  if (type < ValueType::float32) return to_text(static_cast<std::int64_t>(value) + rest);
  if (info(type).scalar_bytes() == 4) return fmt::format("{}", static_cast<float>(value));
  return to_text(value);
}

/// A list is cut short.
std::string user_text(const UserValue& value);

}  // namespace halocart::tool
