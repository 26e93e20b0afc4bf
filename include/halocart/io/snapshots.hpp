#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include <halocart/io/checkpoint.hpp>

namespace halocart {

namespace detail {
struct SnapshotSeries;
struct WriteJob;
}  // namespace detail

/// On an axis with a coordinate, only the layer of values that is nearest to it: `{.z = 0.5}`.
struct Slice {
  std::optional<double> x{}, y{}, z{};
};

struct SnapshotOptions {
  Slice slice{};
  Index3 stride{1, 1, 1};         ///< every n-th value along each axis, from the first
  bool single_precision = false;  ///< doubles are stored as floats
  Hints hints{};
  /// The fields or components to store, as in "q", "q.density" or "q[0]". The default is all.
  std::vector<std::string> only{};
};

/// A series of files to look at, `snapshot_000000500.h5`, with the index `snapshots.xdmf` for
/// ParaView and VisIt. They have the format of checkpoints, and are written as safely.
class Snapshots {
 public:
  /// It touches no file yet. Not collective.
  explicit Snapshots(std::filesystem::path directory, SnapshotOptions options = {});

  /// Writes the snapshot of `metadata.step` and returns its path. The index is then replaced by one
  /// that lists the directory's snapshots up to this step, those of earlier runs too. A complex
  /// field is stored as NAME.re and NAME.im. Throws Error where the step is that of the last call,
  /// but the state is another. Collective.
  std::filesystem::path write(const StateList& state, const Metadata& metadata);

 private:
  friend class BackgroundWriter;
  [[nodiscard]] detail::WriteJob job(const StateList& state, const Metadata& metadata) const;

  std::filesystem::path directory_;
  SnapshotOptions options_;
  std::shared_ptr<detail::SnapshotSeries> series_;
};

}  // namespace halocart
