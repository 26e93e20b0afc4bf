#include "io/foreign_file.hpp"

#include <algorithm>
#include <fstream>

#include "base/boxes.hpp"
#include "base/text.hpp"

namespace halocart::detail {
namespace {

constexpr const char* repack_advice = "convert the file with `h5repack -f GZIP=4 OLD NEW`";

/// HDF5 says so where a structure in the file is of a later version than it knows.
bool is_too_new(std::string_view reason) {
  return reason.find("version") != std::string_view::npos;
}

[[noreturn]] void refuse_as_too_new(std::string_view reason) {
  fail("it was written in a newer format than this HDF5 ", H5_VERS_MAJOR, ".", H5_VERS_MINOR,
       " reads (", reason,
       "); write it without libver=\"latest\", or convert it with a newer HDF5's `h5repack --low=0 "
       "--high=1 OLD NEW`");
}

void require_filters(hid_t properties) {
  for (int n = 0; n < h5::check(H5Pget_nfilters(properties)); ++n) {
    std::array<char, 64> name{};
    std::size_t no_values = 0;
    const H5Z_filter_t filter = h5::check(H5Pget_filter2(
        properties, n, nullptr, &no_values, nullptr, name.size() - 1, name.data(), nullptr));
    if (H5Zfilter_avail(filter) > 0) continue;
    fail("it is compressed with the filter '", name.data(), "' (number ", filter,
         "), which this HDF5 lacks; write it with gzip or uncompressed, or where the filter is "
         "installed, ",
         repack_advice);
  }
}

/// HDF5 would give fill values for a source that it does not find.
void require_sources(hid_t properties, const Path& path) {
  std::size_t count = 0;
  h5::check(H5Pget_virtual_count(properties, &count));
  for (std::size_t n = 0; n < count; ++n) {
    const auto name_from = [&](const auto& get) {
      std::string name(h5::check(get(properties, n, nullptr, 0)), '\0');
      h5::check(get(properties, n, name.data(), name.size() + 1));
      return name;
    };
    const Path given = name_from(H5Pget_virtual_filename);
    const std::string dataset = name_from(H5Pget_virtual_dsetname);
    if (given.string().find('%') != std::string::npos) continue;  // a pattern for a series of files
    // HDF5 looks in these places.
    const std::array places{given == "." ? path : path.parent_path() / given, given,
                            path.parent_path() / given.filename()};
    const auto* const found = std::ranges::find_if(
        places, [](const Path& place) { return std::filesystem::is_regular_file(place); });
    if (found == places.end()) fail("it is virtual, and its source ", quoted(given), " is missing");
    if (H5Lexists(open_foreign_file(*found), dataset.c_str(), H5P_DEFAULT) <= 0)
      fail("it is virtual, and its source ", quoted(given), " has no dataset '", dataset, "'");
  }
}

/// Chunks that were never written read as the fill value, as they do in h5py, if there is one.
void require_written(hid_t dataset, hid_t properties) {
  if (H5Dget_storage_size(dataset) == 0 && H5Pget_external_count(properties) == 0)
    fail("it was created, but no value was ever written to it");
  H5D_fill_time_t when{};
  h5::check(H5Pget_fill_time(properties, &when));
  if (H5Pget_layout(properties) != H5D_CHUNKED || when != H5D_FILL_TIME_NEVER) return;
  const h5::Dimensions shape = h5::dimensions_of(dataset);
  h5::Dimensions chunk(shape.size());
  h5::check(H5Pget_chunk(properties, static_cast<int>(chunk.size()), chunk.data()));
  hsize_t all = 1;
  for (std::size_t n = 0; n < shape.size(); ++n) all *= (shape[n] + chunk[n] - 1) / chunk[n];
  hsize_t written = 0;
  h5::check(H5Dget_num_chunks(dataset, h5::Handle(H5Dget_space(dataset)), &written));
  if (written < all) fail("only ", written, " of its ", all, " chunks were written");
}

}  // namespace

h5::Handle open_foreign_file(const Path& path) {
  require_readable(path);
  std::array<char, 4> start{};
  std::ifstream(path, std::ios::binary).read(start.data(), 3);
  if (std::string_view(start.data()) == "CDF")
    fail("it is a NetCDF-3 file, which is not HDF5; convert it with `nccopy -k nc4 OLD NEW`");
  try {
    return h5::open_file(path, H5F_ACC_RDONLY);
  } catch (const Error& error) {
    // A file that this program has open already can be opened only with the same settings.
    if (const hid_t again = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT); again >= 0)
      return h5::Handle(again);
    const std::string_view reason = error.what();
    if (reason.find("signature") != std::string_view::npos) fail("it is no HDF5 or NetCDF-4 file");
    if (reason.find("open for write") != std::string_view::npos)
      fail("a program is writing to it, or did not close it; if none is, run `h5clear -s FILE`");
    if (is_too_new(reason)) refuse_as_too_new(reason);
    throw;
  }
}

h5::Handle open_foreign_dataset(hid_t file, const Path& path, const std::string& name) {
  if (H5Lexists(file, name.c_str(), H5P_DEFAULT) <= 0) {
    std::string names;
    for (const std::string& other : h5::member_names(file))
      if (names.size() < 200) names += text(names.empty() ? "" : ", ", other);
    fail("the file has no such dataset; at its top it has ", names.empty() ? "nothing" : names);
  }
  const h5::Handle access(H5Pcreate(H5P_DATASET_ACCESS));
  // So that a compressed chunk is unpacked once, and not for each piece that is read of it.
  h5::check(H5Pset_chunk_cache(access, 10'007, std::size_t{64} << 20U, 1));
  h5::Handle dataset;
  try {
    dataset = h5::Handle(H5Dopen2(file, name.c_str(), access));
  } catch (const Error& error) {
    if (is_too_new(error.what())) refuse_as_too_new(error.what());
    throw;
  }
  const h5::Handle properties(H5Dget_create_plist(dataset));
  require_filters(properties);
  H5Pget_layout(properties) == H5D_VIRTUAL ? require_sources(properties, path)
                                           : require_written(dataset, properties);
  return dataset;
}

}  // namespace halocart::detail
