// Reads the metadata of a file that was edited through HDF5, as with h5py. Random bytes would only
// meet HDF5's own checksums. The input is a list of edits, each of which replaces or removes an
// attribute or a dataset.

#include <cstring>

#include <unistd.h>

#include <halocart/io/checkpoint.hpp>

#include "fuzz/target.hpp"
#include "io/hdf5.hpp"

namespace {

namespace h5 = halocart::detail::h5;
namespace fs = std::filesystem;

class Choices {
 public:
  explicit Choices(std::string_view bytes) : bytes_(bytes) {}
  [[nodiscard]] bool left() const { return !bytes_.empty(); }

  std::size_t below(std::size_t count) { return static_cast<unsigned char>(take(1)[0]) % count; }
  template <class List>
  auto of(const List& list) {
    return list[below(list.size())];
  }
  /// Zeros once the input has run out.
  std::string take(std::size_t count) {
    std::string taken(bytes_.substr(0, count));
    bytes_.remove_prefix(taken.size());
    taken.resize(count);
    return taken;
  }

 private:
  std::string_view bytes_;
};

std::vector<std::string> objects_in(hid_t file) {
  std::vector<std::string> paths{"/"};
  for (std::size_t n = 0; n < paths.size(); ++n) {
    const h5::Handle object(H5Oopen(file, paths[n].c_str(), H5P_DEFAULT));
    if (H5Iget_type(object) != H5I_GROUP) continue;
    for (const std::string& name : h5::member_names(object)) paths.push_back(paths[n] + "/" + name);
  }
  return paths;
}

void edit(hid_t file, Choices& choices) {
  const std::string path = choices.of(objects_in(file));
  const std::size_t kind = choices.below(12);
  const h5::Handle type = kind < 10 ? h5::type_of(static_cast<halocart::ValueType>(kind))
                                    : h5::text_type(1 + choices.below(12));
  if (kind == 11) h5::check(H5Tset_size(type, H5T_VARIABLE));
  h5::Dimensions shape(choices.below(6));
  for (hsize_t& extent : shape)
    extent = choices.of(std::array<hsize_t, 12>{0, 1, 2, 3, 4, 5, 6, 7, 513, 99'999'999,
                                                (1ULL << 32U) + 2, 1ULL << 62U});
  const h5::Handle space = h5::space_of(shape);
  const auto count = static_cast<hsize_t>(H5Sget_simple_extent_npoints(space));
  const bool small = std::ranges::all_of(shape, [](hsize_t n) { return n < 8; }) && count < 64;
  const std::size_t action = choices.below(4);
  const std::string values =
      small && kind != 11 ? choices.take(count * H5Tget_size(type)) : std::string(512, '\0');
  if (action < 2) {
    h5::check(H5Ldelete(file, path.c_str(), H5P_DEFAULT));
    if (action == 0) return;
    const h5::Handle dataset = h5::create_dataset(file, path, type, space, H5P_DEFAULT);
    h5::write_text(dataset, "location", "cell");
    h5::write_attribute(dataset, "checksum", H5T_NATIVE_UINT64, {}, &count);
    if (small) H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
    return;
  }
  const h5::Handle object(H5Oopen(file, path.c_str(), H5P_DEFAULT));
  std::vector<std::string> names = h5::attribute_names(object);
  names.emplace_back("new");
  const std::string name = choices.of(names);
  H5Adelete(object, name.c_str());
  if (action == 3 && small) h5::write_attribute(object, name, type, shape, values.data());
}

}  // namespace

void fuzz(std::string_view input) {
  Choices choices(input);
  const fs::path files = fs::canonical("/proc/self/exe").parent_path() / "../files";
  const fs::path copy = fs::temp_directory_path() / ("halocart-fuzz-" + std::to_string(getpid()));
  fs::copy_file(files / choices.of(std::array{"checkpoint_v1.h5", "snapshot_v1.h5"}), copy,
                fs::copy_options::overwrite_existing);
  const h5::Quiet quiet;
  for (int edits = 0; edits < 4 && choices.left(); ++edits)
    refusal_is_fine([&] { edit(h5::open_file(copy, H5F_ACC_RDWR), choices); });
  refusal_is_fine([&] { halocart::read_metadata(copy); });
  fs::remove(copy);
}
