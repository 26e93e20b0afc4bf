// The file is open only while rows are added, so it can be read during a run.

#include <algorithm>

#include "base/checksum.hpp"
#include "base/text.hpp"
#include "io/hdf5.hpp"
#include "io/log.hpp"

namespace halocart::detail {
namespace {

using h5::check;
using h5::Handle;

constexpr std::size_t buffer_numbers = std::size_t{1} << 20U;
constexpr hsize_t chunk_numbers = 8192;

/// A dataset that grows by rows: a list where `width` is 0.
void create_growing(hid_t parent, const std::string& name, hid_t type, hsize_t width) {
  const int rank = width == 0 ? 1 : 2;
  const hsize_t across = std::clamp<hsize_t>(width, 1, chunk_numbers);
  const std::array<hsize_t, 2> now{0, width};
  const std::array<hsize_t, 2> most{H5S_UNLIMITED, width};
  const std::array<hsize_t, 2> chunk{chunk_numbers / across, across};
  const Handle properties = h5::timeless(H5P_DATASET_CREATE);
  check(H5Pset_chunk(properties, rank, chunk.data()));
  h5::create_dataset(parent, name, type, Handle(H5Screate_simple(rank, now.data(), most.data())),
                     properties);
}

/// Makes the dataset end with `count` rows from row `first` on. The values are `stride` apart.
void set_rows(hid_t file, const std::string& name, hid_t type, hsize_t first, hsize_t count,
              const void* values, hsize_t stride) {
  const Handle dataset(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
  h5::Dimensions shape = h5::dimensions_of(dataset);
  shape.at(0) = first + count;
  check(H5Dset_extent(dataset, shape.data()));
  if (count == 0) return;
  shape[0] = count;
  const std::array<hsize_t, 2> start{first, 0};
  const Handle in_file(H5Dget_space(dataset));
  check(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, shape.data(), nullptr));
  const auto numbers = static_cast<hsize_t>(check(H5Sget_select_npoints(in_file)));
  const Handle in_memory = h5::space_of({numbers * stride});
  check(H5Sselect_hyperslab(in_memory, H5S_SELECT_SET, &start[1], &stride, &numbers, nullptr));
  check(H5Dwrite(dataset, type, in_memory, in_file, H5P_DEFAULT, values));
}

class Hdf5ProbeLog : public Log {
 public:
  Hdf5ProbeLog(Path path, ProbeColumns columns)
      : path_(std::move(path)),
        columns_(std::move(columns)),
        identity_(checksum_of(columns_.series, columns_.names, columns_.points)) {}

  void require_continuable() const override {
    if (!std::filesystem::exists(path_)) return;
    std::uint64_t found = 0;
    with_file("continue", H5F_ACC_RDONLY, [&](hid_t file) {
      h5::read_attribute(file, "probes_checksum", H5T_NATIVE_UINT64, 1, &found);
    });
    if (found == identity_) return;
    fail(quoted(path_),
         " has other probes than this run would add; move it away, or choose another output "
         "directory");
  }

  void start_at(std::int64_t step) override {
    if (step == 0 || !std::filesystem::exists(path_)) create();
    with_file("continue", H5F_ACC_RDWR, [&](hid_t file) {
      const Handle dataset(H5Dopen2(file, "step", H5P_DEFAULT));
      std::vector<std::int64_t> steps(h5::dimensions_of(dataset).at(0));
      if (!steps.empty())
        check(H5Dread(dataset, H5T_NATIVE_INT64, H5S_ALL, H5S_ALL, H5P_DEFAULT, steps.data()));
      // Rows that a kill left unwritten read as step 0, so the steps must also increase.
      rows_ = 0;
      while (rows_ < steps.size() && steps[rows_] < step &&
             (rows_ == 0 || steps[rows_] > steps[rows_ - 1]))
        ++rows_;
    });
    write_waiting();
  }

  void append(std::int64_t step, double time, std::span<const double> values) override {
    steps_.push_back(step);
    times_.push_back(time);
    values_.insert(values_.end(), values.begin(), values.end());
    if (values_.size() > buffer_numbers) write_waiting();
  }

  void flush() override {
    write_waiting();
    sync_to_disk(path_);
  }

 private:
  template <class Work>
  void with_file(const char* action, unsigned access, const Work& work) const {
    const h5::Quiet quiet;
    try {
      Handle file =
          access == H5F_ACC_TRUNC ? h5::create_file(partial()) : h5::open_file(path_, access);
      work(file);
      file.close();
    } catch (const Error& error) {
      fail("cannot ", action, " ", quoted(path_), ": ", error.what());
    }
  }

  [[nodiscard]] Path partial() const { return path_.string() + ".partial"; }

  void create() const {
    const hsize_t count = columns_.points.size();
    const std::size_t longest = std::ranges::max(columns_.names, {}, &std::string::size).size();
    std::string names;
    for (const std::string& name : columns_.names)
      names.append(name).append(longest + 1 - name.size(), '\0');
    with_file("write", H5F_ACC_TRUNC, [&](hid_t file) {
      const auto write = [&](const char* name, hid_t type, const h5::Dimensions& shape,
                             const void* values) {
        const Handle dataset = h5::create_dataset(file, name, type, h5::space_of(shape),
                                                  h5::timeless(H5P_DATASET_CREATE));
        check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
      };
      h5::write_text(file, "format", "halocart probes");
      const std::int64_t version = 1;
      h5::write_attribute(file, "format_version", H5T_NATIVE_INT64, {}, &version);
      h5::write_attribute(file, "probes_checksum", H5T_NATIVE_UINT64, {}, &identity_);
      write("names", h5::text_type(longest), {count}, names.data());
      write("points", H5T_NATIVE_DOUBLE, {count, 3}, columns_.points.data());
      create_growing(file, "step", H5T_NATIVE_INT64, 0);
      create_growing(file, "time", H5T_NATIVE_DOUBLE, 0);
      const Handle fields = h5::create_group(file, "fields");
      for (const std::string& series : columns_.series)
        create_growing(fields, series, H5T_NATIVE_DOUBLE, count);
    });
    replace_durably(partial(), path_);
  }

  void write_waiting() {
    const hsize_t count = steps_.size();
    with_file("write", H5F_ACC_RDWR, [&](hid_t file) {
      const std::size_t width = columns_.series.size();
      for (std::size_t n = 0; n < width; ++n) {
        set_rows(file, "fields/" + columns_.series[n], H5T_NATIVE_DOUBLE, rows_, count,
                 count > 0 ? &values_[n] : nullptr, width);
      }
      set_rows(file, "time", H5T_NATIVE_DOUBLE, rows_, count, times_.data(), 1);
      set_rows(file, "step", H5T_NATIVE_INT64, rows_, count, steps_.data(), 1);
    });
    rows_ += count;
    steps_.clear();
    times_.clear();
    values_.clear();
  }

  Path path_;
  ProbeColumns columns_;
  std::uint64_t identity_;
  hsize_t rows_ = 0;  ///< in the file
  std::vector<std::int64_t> steps_;
  std::vector<double> times_;
  std::vector<double> values_;
};

}  // namespace

std::unique_ptr<Log> hdf5_probe_log(const Path& path, ProbeColumns columns) {
  return std::make_unique<Hdf5ProbeLog>(path, std::move(columns));
}

}  // namespace halocart::detail
