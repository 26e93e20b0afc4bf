// `halocart inspect` and `halocart verify`.

#include <algorithm>
#include <limits>
#include <sstream>

#include "app/run_record.hpp"
#include "internal/files.hpp"
#include "internal/grids.hpp"
#include "tool/commands.hpp"
#include "tool/shared_work.hpp"

namespace halocart::tool {
namespace {

/// Of the finite values.
struct Range {
  StoredNumber lowest{std::numeric_limits<double>::infinity()};
  StoredNumber highest{-std::numeric_limits<double>::infinity()};
  Index not_finite = 0;

  void merge(const Range& other) {
    lowest = std::min(lowest, other.lowest);
    highest = std::max(highest, other.highest);
    not_finite += other.not_finite;
  }
};

void print_ranges(const StoredFile& file, const FieldInfo& field) {
  const std::vector<std::string> series = series_of(field);
  std::vector<Range> ranges(series.size());
  for_own_pieces(field, [&](const Box& piece) {
    std::size_t n = 0;
    for (const StoredNumber& number : file.read_exactly(field, piece)) {
      ranges[n].merge(std::isfinite(number.value) ? Range{number, number} : Range{.not_finite = 1});
      if (++n == series.size()) n = 0;
    }
  });
  for (std::size_t n = 0; n < series.size(); ++n) {
    Range all;
    for (const Range& part : from_all(ranges[n])) all.merge(part);
    say("  ", series[n].substr(series[n].rfind('/') + 1),
        all.lowest > all.highest ? " has no finite value"
                                 : text(" from ", value_text(all.lowest, field.type), " to ",
                                        value_text(all.highest, field.type)),
        all.not_finite > 0 ? text(", and NaN or infinite at ", all.not_finite, " points") : "");
  }
}

void print_axis(const FileInfo& file, int axis) {
  const std::vector<double>& faces = file.faces[axis];
  std::vector<double> widths;
  for (std::size_t n = 1; n < faces.size(); ++n) widths.push_back(faces[n] - faces[n - 1]);
  const auto [narrowest, widest] = std::ranges::minmax(widths);
  say("  ", axis_names[axis], " from ", faces.front(), " to ", faces.back(), ", spacing ",
      fmt::format("{:.6g}", narrowest),
      widest > narrowest * (1 + 1e-6) ? fmt::format(" to {:.6g}", widest) : "",
      file.periodic[axis] ? ", periodic" : "");
}

}  // namespace

std::string user_text(const UserValue& value) {
  return std::visit(
      []<class T>(const T& held) {
        if constexpr (std::is_same_v<T, std::string>) {
          return text("\"", held, "\"");
        } else if constexpr (std::is_arithmetic_v<T>) {
          return to_text(held);
        } else {
          std::string list;
          for (std::size_t n = 0; n < std::min<std::size_t>(held.size(), 6); ++n)
            list += text(n == 0 ? "" : ", ", held[n]);
          return text("[", list, held.size() > 6 ? text(", ... ", held.size(), " in all") : "",
                      "]");
        }
      },
      value);
}

int inspect(const std::string& path) {
  const StoredFile file = open_everywhere(path);
  const FileInfo& header = file.info();
  say(path, ": ", header.kind, " at step ", header.step, ", time ", header.time);
  say("grid: ", size_text(header.cells), " cells");
  for (int axis = 0; axis < 3; ++axis) print_axis(header, axis);
  for (const auto& [name, value] : header.user) {
    const auto* record =
        name == app::detail::record_key ? std::get_if<std::string>(&value) : nullptr;
    if (record == nullptr) say("user ", name, " = ", user_text(value));
    std::istringstream lines(record != nullptr ? *record : "");
    for (std::string line; std::getline(lines, line);) say("run ", line);
  }
  for (const FieldInfo& field : header.fields) {
    const bool is_part = field.first != Index3{} || field.stride != Index3{1, 1, 1};
    say("field ", field.name, ": ", size_text(field.count), " values of ",
        field.components > 1 ? text(field.components, " x ") : "", info(field.type).name,
        " at location ", name_of(field.location),
        is_part ? text(", from index ", field.first, " with stride ", field.stride) : "");
    file.verify(MPI_COMM_WORLD, field);
    print_ranges(file, field);
  }
  for (const ParticlesInfo& set : header.particles) {
    say("particles ", set.name, ": ", set.count, ", and ", set.lost, " lost at walls");
    for (const FieldInfo& column : set.columns) {
      file.verify(MPI_COMM_WORLD, column);
      if (set.count > 0) print_ranges(file, column);
    }
  }
  return 0;
}

int verify(const std::vector<std::string>& files) {
  int status = 0;
  for (const std::string& path : files) {
    try {
      bool is_log = false;
      on_root(MPI_COMM_WORLD, [&] {
        is_log = is_probe_log(path);
        if (is_log) verify_probe_log(path);
      });
      broadcast(MPI_COMM_WORLD, is_log);
      if (!is_log) {
        const StoredFile file = open_everywhere(path);
        for (const FieldInfo& dataset : datasets_of(file.info()))
          file.verify(MPI_COMM_WORLD, dataset);
      }
      say(quoted(Path(path)), " is sound");
    } catch (const Error& error) {
      say(error.what());
      status = 1;
    }
  }
  return status;
}

}  // namespace halocart::tool
