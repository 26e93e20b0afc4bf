#include "app/run_record.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include <fmt/format.h>

#include "app/library.hpp"
#include "app/version.hpp"
#include "internal/basics.hpp"
#include "internal/files.hpp"

namespace halocart::app::detail {
namespace {

constexpr const char* step_name = "time.dt";
constexpr const char* no_file = "no file";

/// The ranks each read a share of it.
std::string describe_file(const Path& path, MPI_Comm comm) {
  Index bytes = -1;
  on_root(comm, [&] {
    if (std::filesystem::is_regular_file(path))
      bytes = static_cast<Index>(std::filesystem::file_size(path));
  });
  broadcast(comm, bytes);
  if (bytes < 0) return no_file;
  std::uint64_t sum = 0;
  agree(comm, [&] {
    constexpr Index block = Index{1} << 17U;  // words
    const auto [first, last] = share_of(ceil_div(bytes, 8 * block), rank_in(comm), size_of(comm));
    std::ifstream file(path, std::ios::binary);
    file.seekg(8 * block * first);
    std::vector<std::uint64_t> words;
    for (Index n = first; n < last; ++n) {
      const Index size = std::min(8 * block, bytes - 8 * block * n);
      words.assign(ceil_div(size, 8), 0);
      if (!file.read(reinterpret_cast<char*>(words.data()), size)) fail_on("read", path);
      for (Index word = 0; word < std::ssize(words); ++word)
        sum += checksum_term(words[word], block * n + word);
    }
  });
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, comm);
  return fmt::format("a file of {} bytes with checksum {:016x}", bytes, sum);
}

/// On one line, and not too long to show.
std::string abridged(std::string words) {
  constexpr std::size_t longest = 300;
  if (words.size() > longest)
    words = fmt::format("{}... with checksum {:016x}", words.substr(0, 40), checksum_of(words));
  std::ranges::replace(words, '\n', ' ');
  return printable(words);
}

}  // namespace

RunRecord::RunRecord(const Config& config, const std::string& app_name, MPI_Comm comm)
    : entries_{{"app", abridged(app_name)}, {"halocart version", version_text()}} {
  std::map<Path, std::string> files;
  for (const std::string& table : {app_name, std::string("boundary")}) {
    for (const auto& [name, value] : config.values_below(table)) {
      const auto input = config.inputs().find(name);
      if (input != config.inputs().end() && !files.contains(input->second))
        files[input->second] = describe_file(input->second, comm);
      entries_[abridged(name)] =
          input != config.inputs().end() ? files[input->second] : abridged(value);
    }
  }
}

void RunRecord::set_step(std::optional<double> dt) {
  entries_[step_name] = dt ? to_text(*dt) : "adaptive";
  has_step_ = true;
}

std::vector<std::string> RunRecord::compare_with(const Metadata& saved) {
  const auto stored = saved.user.find(record_key);
  if (stored == saved.user.end() || !std::holds_alternative<std::string>(stored->second)) return {};
  std::map<std::string, std::string> earlier;
  std::istringstream lines(std::get<std::string>(stored->second));
  for (std::string line; std::getline(lines, line);) {
    if (const std::size_t equals = line.find(" = "); equals != std::string::npos)
      earlier[line.substr(0, equals)] = line.substr(equals + 3);
  }
  if (!has_step_) earlier.erase(step_name);

  std::vector<std::string> changes;
  for (auto& [name, value] : entries_) {
    const auto before = earlier.find(name);
    if (before == earlier.end()) {
      changes.push_back(text(name, " is ", value, ", but was not given"));
      continue;
    }
    if (value == no_file) value = before->second;
    if (value != before->second)
      changes.push_back(text(name, " is ", value, ", but was ", before->second));
  }
  for (const auto& [name, value] : earlier) {
    if (!entries_.contains(name)) changes.push_back(text(name, " is not given, but was ", value));
  }
  return changes;
}

std::string RunRecord::lines() const {
  std::string all;
  for (const auto& [name, value] : entries_) all += text(name, " = ", value, "\n");
  return all;
}

}  // namespace halocart::app::detail
