#include "io/stored_probe_log.hpp"

#include <halocart/base/error.hpp>

namespace halocart::detail {

StoredProbeLog::StoredProbeLog(const Path& path)
    : file_(h5::open_file(path, H5F_ACC_RDONLY)),
      series_(h5::member_names(h5::Handle(H5Gopen2(file_, "fields", H5P_DEFAULT)))),
      times_(h5::read_all<double>(file_, "time")) {
  const h5::Handle dataset(H5Dopen2(file_, "names", H5P_DEFAULT));
  const std::size_t bytes = H5Tget_size(h5::Handle(H5Dget_type(dataset)));
  const h5::Dimensions count{h5::dimensions_of(dataset).at(0)};
  std::string padded(count[0] * (bytes + 1), '\0');
  h5::check(H5Dread(dataset, h5::text_type(bytes), h5::space_of(count), H5S_ALL, H5P_DEFAULT,
                    padded.data()));
  for (std::size_t n = 0; n < count[0]; ++n) names_.emplace_back(&padded[n * (bytes + 1)]);
}

std::vector<std::int64_t> StoredProbeLog::steps() const {
  return h5::read_all<std::int64_t>(file_, "step");
}

std::vector<double> StoredProbeLog::points() const { return h5::read_all<double>(file_, "points"); }

std::vector<double> StoredProbeLog::values(const std::string& series) const {
  return h5::read_all<double>(file_, ("fields/" + series).c_str());
}

std::vector<double> StoredProbeLog::values(const std::string& series, std::size_t probe) const {
  const h5::Handle dataset(H5Dopen2(file_, ("fields/" + series).c_str(), H5P_DEFAULT));
  if (h5::dimensions_of(dataset) != h5::Dimensions{times_.size(), names_.size()})
    throw Error("the log's '" + series + "' does not have a value for each time and probe");
  std::vector<double> column(times_.size());
  if (column.empty()) return column;
  const h5::Handle in_file(H5Dget_space(dataset));
  const std::array<hsize_t, 2> start{0, probe};
  const std::array<hsize_t, 2> count{column.size(), 1};
  h5::check(
      H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  h5::check(H5Dread(dataset, H5T_NATIVE_DOUBLE, h5::space_of({column.size()}), in_file, H5P_DEFAULT,
                    column.data()));
  return column;
}

}  // namespace halocart::detail
