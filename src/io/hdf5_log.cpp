// HDF5 cannot grow a file in a way that survives a kill. So rows are appended to a plain journal,
// and now and then a new HDF5 file with all of them replaces the old one in one step.

#include <algorithm>
#include <bit>
#include <fstream>

#include <halocart/io/checkpoint.hpp>

#include "base/checksum.hpp"
#include "base/text.hpp"
#include "io/appended_file.hpp"
#include "io/hdf5.hpp"
#include "io/log.hpp"
#include "io/log_checksums.hpp"

namespace halocart::detail {
namespace {

namespace fs = std::filesystem;
using h5::check;
using h5::Handle;

constexpr hsize_t buffer_numbers = hsize_t{1} << 20U;
/// Up to this size, every flush brings the HDF5 file up to date.
constexpr hsize_t small_log_numbers = 8192;

/// Rows as the journal has them: the bits of the step, the time, the values, and the bits of their
/// checksum. A crash of the machine can leave a row of the right length unwritten.
using Rows = std::vector<double>;

std::uint64_t checksum_of_row(std::span<const double> row) {
  return checksum_of(row.first(row.size() - 1));
}

class Hdf5ProbeLog : public Log {
 public:
  Hdf5ProbeLog(Path path, ProbeColumns columns)
      : path_(std::move(path)),
        journal_(journal_of(path_)),
        journal_file_(journal_),
        columns_(std::move(columns)),
        identity_(checksum_of(columns_.series, columns_.names, columns_.points)),
        width_(3 + columns_.series.size() * columns_.points.size()),
        rows_at_once_(std::max<hsize_t>(buffer_numbers / width_, 1)) {}

  [[nodiscard]] std::vector<Moment> existing_rows() const override {
    if (!fs::exists(path_)) return {};
    std::vector<Moment> rows = rows_in_file();
    std::ranges::copy(rows_in_journal(rows), std::back_inserter(rows));
    return rows;
  }

  void start_at(std::int64_t step) override {
    if (step > 0 && fs::exists(path_)) {
      const auto before = [step](const Moment& found) { return found.step < step; };
      const std::vector<Moment> rows = rows_in_file();
      in_file_ = std::ranges::count_if(rows, before);
      in_journal_ = std::ranges::count_if(rows_in_journal(rows), before);
    }
    merge();
  }

  void append(std::int64_t step, double time, std::span<const double> values) override {
    row_.assign({std::bit_cast<double>(step), time});
    row_.insert(row_.end(), values.begin(), values.end());
    row_.push_back(0);
    row_.back() = std::bit_cast<double>(checksum_of_row(row_));
    journal_file_.append({reinterpret_cast<const char*>(row_.data()), row_.size() * 8});
    ++in_journal_;
  }

  std::optional<std::string> follow() override {
    const bool lacks_journal = !journal_file_.is_in_place();
    const bool lacks_file = !fs::exists(path_);
    if (!lacks_journal && !lacks_file) return std::exchange(news_, std::nullopt);
    if (lacks_journal) in_journal_ = 0;
    if (lacks_file) in_file_ = 0;
    merge();
    return text(quoted(lacks_file ? path_ : journal_),
                " was moved or removed; the log goes on without its rows");
  }

  void flush() override {
    // A larger file is rewritten only when it has grown by a quarter, so the work stays linear.
    if (in_file_ * width_ <= small_log_numbers || in_journal_ >= in_file_ / 4) return merge();
    journal_file_.sync();
    sync_to_disk(fs::absolute(journal_).parent_path());
  }

  void finish() override {
    if (in_journal_ > 0) merge();
    fs::remove(journal_);
  }

 private:
  static std::streamsize bytes_of(const Rows& rows) { return std::ssize(rows) * 8; }

  [[nodiscard]] std::vector<Moment> rows_in_file() const {
    const h5::Quiet quiet;
    try {
      verify_probe_log(path_);
      const Handle file = h5::open_file(path_, H5F_ACC_RDONLY);
      std::uint64_t found = 0;
      h5::read_attribute(file, "probes_checksum", H5T_NATIVE_UINT64, 1, &found);
      if (found != identity_) fail("it has other probes than this run would add");
      const auto steps = h5::read_all<std::int64_t>(file, "step");
      const auto times = h5::read_all<double>(file, "time");
      std::vector<Moment> rows(steps.size());
      for (std::size_t n = 0; n < steps.size(); ++n) rows[n] = {steps[n], times.at(n)};
      return rows;
    } catch (const Error& error) {
      fail("cannot continue ", quoted(path_), ": ", error.what(),
           "; move it away, or choose another output directory");
    }
  }

  /// Of its sound rows. A journal that a kill kept from being removed starts with a row that the
  /// file has, and counts as empty.
  [[nodiscard]] std::vector<Moment> rows_in_journal(const std::vector<Moment>& earlier) const {
    std::vector<Moment> rows;
    std::int64_t previous = earlier.empty() ? -1 : earlier.back().step;
    std::ifstream journal(journal_, std::ios::binary);
    for (Rows row(width_); journal.read(reinterpret_cast<char*>(row.data()), bytes_of(row));) {
      const auto step = std::bit_cast<std::int64_t>(row.front());
      if (std::bit_cast<std::uint64_t>(row.back()) != checksum_of_row(row) || step <= previous)
        break;
      rows.push_back({previous = step, row[1]});
    }
    return rows;
  }

  /// The name of the dataset that has place `n` of a row.
  [[nodiscard]] std::string dataset_name(std::size_t n) const {
    return n == 0 ? "step" : n == 1 ? "time" : text("fields/", columns_.series[n - 2]);
  }
  static hid_t dataset_type(std::size_t n) { return n == 0 ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE; }
  [[nodiscard]] std::size_t datasets() const { return 2 + columns_.series.size(); }

  /// Moves rows from `first` on between memory and a file. `call` is H5Dread or H5Dwrite.
  template <class Call>
  void transfer(Call call, hid_t file, hsize_t first, Rows& rows) const {
    const hsize_t count = rows.size() / width_;
    for (std::size_t n = 0; n < datasets(); ++n) {
      const Handle dataset(H5Dopen2(file, dataset_name(n).c_str(), H5P_DEFAULT));
      const std::array<hsize_t, 2> shape{count, n < 2 ? 1 : columns_.points.size()};
      const Handle in_file(H5Dget_space(dataset));
      check(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, std::array<hsize_t, 2>{first, 0}.data(),
                                nullptr, shape.data(), nullptr));
      const Handle in_memory = h5::space_of({count, width_});
      check(H5Sselect_hyperslab(in_memory, H5S_SELECT_SET, std::array<hsize_t, 2>{0, n}.data(),
                                std::array<hsize_t, 2>{1, columns_.series.size()}.data(),
                                shape.data(), nullptr));
      check(call(dataset, dataset_type(n), in_memory, in_file, H5P_DEFAULT, rows.data()));
    }
  }

  /// All but the rows' content.
  void create(const Path& path, hsize_t rows) const {
    const hsize_t count = columns_.points.size();
    const std::size_t longest = std::ranges::max(columns_.names, {}, &std::string::size).size();
    std::string names;
    for (const std::string& name : columns_.names)
      names.append(name).append(longest + 1 - name.size(), '\0');
    // As for a checkpoint's header: HDF5 cannot close a file on a full disk.
    reserve_space(path, static_cast<Index>(names.size() + 8 * (3 * count + rows * width_) +
                                           4096 * (4 + datasets())));
    Handle file = h5::create_file(path);
    const auto write = [&](const char* name, hid_t type, const h5::Dimensions& shape,
                           const void* values) {
      check(H5Dwrite(h5::create_dataset(file, name, type, h5::space_of(shape), h5::unfilled()),
                     type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
    };
    h5::write_text(file, "format", "halocart probes");
    const std::int64_t version = 1;
    h5::write_attribute(file, "format_version", H5T_NATIVE_INT64, {}, &version);
    h5::write_attribute(file, "probes_checksum", H5T_NATIVE_UINT64, {}, &identity_);
    write("names", h5::text_type(longest), {count}, names.data());
    write("points", H5T_NATIVE_DOUBLE, {count, 3}, columns_.points.data());
    h5::create_group(file, "fields");
    for (std::size_t n = 0; n < datasets(); ++n) {
      h5::create_dataset(file, dataset_name(n), dataset_type(n),
                         n < 2 ? h5::space_of({rows}) : h5::space_of({rows, count}),
                         h5::unfilled());
    }
    file.close();
    reserve_space(path, static_cast<Index>(fs::file_size(path)));
  }

  void copy_rows(const Path& to) const {
    Handle file = h5::open_file(to, H5F_ACC_RDWR);
    Rows rows;
    for (hsize_t done = 0; done < in_file_; done += rows_at_once_) {
      rows.resize(std::min(rows_at_once_, in_file_ - done) * width_);
      transfer(H5Dread, h5::open_file(path_, H5F_ACC_RDONLY), done, rows);
      transfer(H5Dwrite, file, done, rows);
    }
    std::ifstream journal(journal_, std::ios::binary);
    for (hsize_t done = 0; done < in_journal_; done += rows_at_once_) {
      rows.resize(std::min(rows_at_once_, in_journal_ - done) * width_);
      if (!journal.read(reinterpret_cast<char*>(rows.data()), bytes_of(rows)))
        fail(quoted(journal_), " has lost rows");
      transfer(H5Dwrite, file, in_file_ + done, rows);
    }
    file.close();
  }

  void merge() {
    const h5::Quiet quiet;
    try {
      if (in_file_ > 0) verify_probe_log(path_);
    } catch (const DamagedFile& damage) {
      // Its rows must not get a new checksum, nor may it keep the run from saving its state.
      news_ = text(damage.what(), "; it is kept as ", quoted(set_aside(path_)),
                   ", and the log goes on without its rows");
      in_file_ = 0;
    }
    try {
      replace_file(path_, [&](const Path& partial) {
        create(partial, in_file_ + in_journal_);
        copy_rows(partial);
        seal_probe_log(partial);
      });
    } catch (const Error& error) {
      fail("cannot write ", quoted(path_), ": ", error.what());
    }
    fs::remove(journal_);
    journal_file_.open();
    in_file_ += std::exchange(in_journal_, 0);
  }

  Path path_;
  Path journal_;
  AppendedFile journal_file_;
  ProbeColumns columns_;
  std::uint64_t identity_;
  hsize_t width_;  ///< of a row
  hsize_t rows_at_once_;
  // The rows that count.
  hsize_t in_file_ = 0;
  hsize_t in_journal_ = 0;
  Rows row_;
  std::optional<std::string> news_;  ///< for the next `follow`
};

}  // namespace

std::unique_ptr<Log> hdf5_probe_log(const Path& path, ProbeColumns columns) {
  return std::make_unique<Hdf5ProbeLog>(path, std::move(columns));
}

}  // namespace halocart::detail
