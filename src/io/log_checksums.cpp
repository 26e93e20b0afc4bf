#include "io/log_checksums.hpp"

#include <algorithm>
#include <numeric>

#include "base/checksum.hpp"
#include "io/header.hpp"

namespace halocart::detail {
namespace {

std::vector<std::string> datasets_of_log(hid_t file) {
  std::vector<std::string> names{"names", "points", "step", "time"};
  for (const std::string& series :
       h5::member_names(h5::Handle(H5Gopen2(file, "fields", H5P_DEFAULT))))
    names.push_back("fields/" + series);
  return names;
}

/// Each number is a word, and so is each byte of a text.
std::uint64_t checksum_of_dataset(hid_t dataset) {
  const h5::Handle type(H5Tget_native_type(h5::Handle(H5Dget_type(dataset)), H5T_DIR_ASCEND));
  const bool is_text = H5Tget_class(type) == H5T_STRING;
  h5::Dimensions count = h5::dimensions_of(dataset);
  const hsize_t rows = count.at(0);
  const hsize_t row_bytes = std::accumulate(count.begin() + 1, count.end(),
                                            hsize_t{H5Tget_size(type)}, std::multiplies());
  const hsize_t rows_at_once = (hsize_t{8} << 20U) / std::max<hsize_t>(row_bytes, 1) + 1;
  h5::Dimensions start(count.size());
  std::vector<std::uint64_t> words;
  std::uint64_t position = 0;
  std::uint64_t sum = 0;
  for (; start[0] < rows; start[0] += count[0]) {
    count[0] = std::min(rows_at_once, rows - start[0]);
    const h5::Handle in_file(H5Dget_space(dataset));
    h5::check(
        H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
    words.resize(count[0] * row_bytes / 8 + 1);
    h5::check(H5Dread(dataset, type, h5::space_of(count), in_file, H5P_DEFAULT, words.data()));
    const auto* bytes = reinterpret_cast<const unsigned char*>(words.data());
    for (hsize_t n = 0; n < count[0] * row_bytes / (is_text ? 1 : 8); ++n)
      sum += checksum_term(is_text ? bytes[n] : words[n], position++);
  }
  return sum;
}

}  // namespace

void seal_probe_log(const Path& path) {
  h5::Handle file = h5::open_file(path, H5F_ACC_RDWR);
  for (const std::string& name : datasets_of_log(file)) {
    const h5::Handle dataset(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
    const std::uint64_t checksum = checksum_of_dataset(dataset);
    h5::write_attribute(dataset, "checksum", H5T_NATIVE_UINT64, {}, &checksum);
  }
  file.close();
}

bool is_probe_log(const Path& path) {
  const h5::Quiet quiet;
  try {
    return h5::read_text(h5::open_file(path, H5F_ACC_RDONLY), "format") == "halocart probes";
  } catch (const Error&) {
    return false;
  }
}

void verify_probe_log(const Path& path) {
  const h5::Quiet quiet;
  try {
    const h5::Handle file = h5::open_file(path, H5F_ACC_RDONLY);
    for (const std::string& name : datasets_of_log(file)) {
      const h5::Handle dataset(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
      const std::uint64_t found = checksum_of_dataset(dataset);
      std::uint64_t stored = found;
      if (h5::check(H5Aexists(dataset, "checksum")) > 0)
        h5::read_attribute(dataset, "checksum", H5T_NATIVE_UINT64, 1, &stored);
      if (found != stored) fail("'", name, "' does not match its checksum");
    }
  } catch (const Error& error) {
    fail_damaged(path, ": ", error.what());
  }
}

}  // namespace halocart::detail
