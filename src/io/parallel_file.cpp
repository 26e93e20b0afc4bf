#include "io/parallel_file.hpp"

#include <algorithm>
#include <limits>

#include "base/text.hpp"
#include "runtime/agreement.hpp"

namespace halocart::detail {
namespace {

class Info {
 public:
  explicit Info(const Hints& hints) {
    if (!hints.empty()) MPI_Info_create(&info_);
    for (const auto& [key, value] : hints) MPI_Info_set(info_, key.c_str(), value.c_str());
  }
  Info(const Info&) = delete;
  Info& operator=(const Info&) = delete;
  ~Info() {
    if (info_ != MPI_INFO_NULL) MPI_Info_free(&info_);
  }

  operator MPI_Info() const { return info_; }

 private:
  MPI_Info info_ = MPI_INFO_NULL;
};

}  // namespace

void validate_hints(const Hints& hints) {
  // Open MPI divides by these.
  constexpr std::array sizes{"cb_nodes", "cb_buffer_size", "cb_block_size", "ind_rd_buffer_size",
                             "ind_wr_buffer_size"};
  for (const auto& [key, value] : hints) {
    const double size = parse_number(value).value_or(0);
    if (std::ranges::find(sizes, key) != sizes.end() && !value.empty() &&
        (size < 1 || size > std::numeric_limits<int>::max() ||
         value.find_first_not_of("0123456789") != std::string::npos))
      fail("the MPI-IO hint '", key, "' must be a whole number from 1 to 2^31 - 1, but is ", value);
    if (!key.empty() && key.size() < MPI_MAX_INFO_KEY && !value.empty() &&
        value.size() < MPI_MAX_INFO_VAL)
      continue;
    fail("the MPI-IO hint '", key, "' needs a name of 1 to ", MPI_MAX_INFO_KEY - 1,
         " bytes and a value of 1 to ", MPI_MAX_INFO_VAL - 1);
  }
}

void create_with_hints(const Path& path, const Hints& hints) {
  MPI_File file = MPI_FILE_NULL;
  // A failure here comes again, with the system's reason, when the file is written.
  if (MPI_File_open(MPI_COMM_SELF, h5::MpiName(path).c_str(), MPI_MODE_CREATE | MPI_MODE_WRONLY,
                    Info(hints), &file) == MPI_SUCCESS) {
    MPI_File_close(&file);
  }
}

ParallelFile::ParallelFile(const Path& path, unsigned access, MPI_Comm comm, const Hints& hints)
    : path_(path), comm_(comm) {
  // MPI-IO may hang where only some ranks can open a file, as on a disk that one node has alone.
  collectively("open", [&] {
    validate_hints(hints);
    require_readable(path);
    name_.emplace(path);
  });
  collectively("open",
               [&] { file_ = h5::open_parallel(name_.value(), access, comm, Info(hints)); });
}

h5::Handle ParallelFile::field(const std::string& name) const {
  h5::Handle opened;
  collectively("read", [&] { opened = h5::open_field(file_, name); });
  return opened;
}

void ParallelFile::sync_and_close() {
  collectively("write", [&] { h5::check(H5Fflush(file_, H5F_SCOPE_GLOBAL)); });
  collectively("write", [&] { file_.close(); });
}

void ParallelFile::collectively(const char* action, FunctionRef<void()> call) const {
  try {
    agree(comm_, call);
  } catch (const Error& error) {
    fail("cannot ", action, " ", quoted(path_), " in parallel: ", error.what());
  }
}

}  // namespace halocart::detail
