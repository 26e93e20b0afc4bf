// The calling thread makes the draft, copies the values, and sends each to the rank that writes it.
// In a later call it gathers the outcome of the ranks' threads, and commits the draft.

#include <cstdio>
#include <exception>

#include <halocart/io/background_writer.hpp>

#include "io/slab_writer.hpp"
#include "io/state_file.hpp"
#include "io/wall_data.hpp"
#include "runtime/memory.hpp"

namespace halocart {
namespace detail {

/// No page of any usual CPU is larger.
constexpr Index largest_page = Index{64} << 10U;

/// A file from the making of its draft until it is committed. All of it is collective.
class Flight {
 public:
  explicit Flight(WriteJob job) : draft(std::move(job)), comm_(draft.grid.graph) {
    for (std::size_t n = 0; const Extract& extract : draft.job.extracts)
      add_dataset(draft.header.fields[n++], own_share(extract),
                  [&](std::byte* to) { return copy_values(extract, to); });
    for (StoredWall& wall : draft.walls) {
      const Box share = share_of_wall(extract_of(wall), wall);
      add_dataset(wall.values, share, [this, &wall, share](std::byte* to) {
        pack_wall(extract_of(wall), wall, share, reinterpret_cast<double*>(to));
        return std::nullopt;
      });
    }
    for (std::size_t n = 0; const SortedParticles& set : draft.job.particles) {
      std::vector<FieldInfo>& columns = draft.header.particles[n++].columns;
      for (std::size_t c = 0; c < columns.size() && set.stored.count > 0; ++c) {
        add_dataset(columns[c], set.share, [&set, c](std::byte* to) {
          set.pack(c, set.share, to);
          return std::nullopt;
        });
      }
    }
    find_offsets();
    for (CopiedDataset& dataset : datasets_) plan_messages(dataset);
  }

  /// For this rank's own values, and for those that it writes for others.
  [[nodiscard]] Index bytes_needed() const { return bytes_needed_; }

  void start(std::byte* memory) {
    const Index piece =
        std::min({draft.grid.thresholds.piece_bytes, Index{1} << 20U, bytes_needed_ + 1});
    agree(comm_, [&] { writer_.emplace(draft.path(), datasets_, piece); });
    for (std::size_t n = 0; CopiedDataset & dataset : datasets_) {
      dataset.values = std::exchange(memory, memory + room_for(dataset));
      devices_checksums_.push_back(copiers_[n++](dataset.values));
    }
    draft.job.particles.clear();
    exchange(memory);
    writer_.value().start();
  }

  [[nodiscard]] bool is_written() const {
    bool done = writer_.value().is_done();
    MPI_Allreduce(MPI_IN_PLACE, &done, 1, MPI_C_BOOL, MPI_LAND, comm_);
    return done;
  }

  void complete() {
    agree(comm_, [&] {
      writer_.value().finish(draft.job.path);
      writer_.reset();
      for (std::size_t n = 0; n < devices_checksums_.size(); ++n) {
        if (devices_checksums_[n].value_or(datasets_[n].checksum) != datasets_[n].checksum)
          fail("field '", datasets_[n].stored->name, "' was damaged on its way from the device");
      }
    });
    std::vector<std::uint64_t> sums;
    for (const CopiedDataset& dataset : datasets_)
      sums.insert(sums.end(), {dataset.checksum, static_cast<std::uint64_t>(dataset.non_finite)});
    MPI_Allreduce(MPI_IN_PLACE, sums.data(), static_cast<int>(sums.size()), MPI_UINT64_T, MPI_SUM,
                  comm_);
    NonFinite non_finite;
    for (std::size_t n = 0; n < datasets_.size(); ++n) {
      datasets_[n].stored->checksum = sums[2 * n];
      non_finite[datasets_[n].stored->name] = static_cast<Index>(sums[2 * n + 1]);
    }
    draft.seal();
    draft.commit(non_finite);
  }

  StateDraft draft;

 private:
  /// Copies a share, and returns its checksum if a device has summed that.
  using Copier = std::function<std::optional<std::uint64_t>(std::byte* to)>;

  /// Some bytes of a rank's share, on their way to the rank that writes them.
  struct Message {
    CopiedDataset* dataset;
    int from, to;
    Index skipped, bytes;
    std::size_t slab, part;  ///< where the writer lists them
  };

  static Index room_for(const CopiedDataset& dataset) {
    return round_up(dataset.bytes.bytes_of(dataset.share), cache_line);
  }

  [[nodiscard]] const Extract& extract_of(const StoredWall& wall) const {
    return *std::ranges::find(draft.job.extracts, wall.field,
                              [](const Extract& extract) { return extract.stored.name; });
  }

  void add_dataset(FieldInfo& stored, const Box& share, Copier copy) {
    copiers_.push_back(std::move(copy));
    datasets_.push_back(
        {&stored, {stored.count, Index{stored.components} * info(stored.type).bytes, 0}, share});
    bytes_needed_ += room_for(datasets_.back());
  }

  void find_offsets() {
    std::vector<Index> offsets;
    on_root(comm_, [&] {
      const h5::Quiet quiet;
      const h5::Handle file = h5::open_file(draft.path(), H5F_ACC_RDONLY);
      for (const CopiedDataset& dataset : datasets_)
        offsets.push_back(h5::check(
            static_cast<Index>(H5Dget_offset(h5::open_field(file, dataset.stored->name)))));
    });
    broadcast(comm_, offsets);
    for (std::size_t n = 0; n < datasets_.size(); ++n) datasets_[n].bytes.offset = offsets[n];
  }

  void plan_messages(CopiedDataset& dataset) {
    const int self = draft.grid.rank;
    std::vector<Box> shares(size_of(comm_));
    MPI_Allgather(&dataset.share, sizeof(Box), MPI_BYTE, shares.data(), sizeof(Box), MPI_BYTE,
                  comm_);
    const Index page = std::min(largest_page, draft.grid.thresholds.piece_bytes);
    for (const FileSlab& slab : cut_into_slabs(dataset.bytes, shares, page)) {
      const auto add = [&](int from) {
        const Index skipped = dataset.bytes.before(shares[from], slab.first);
        const Index bytes = dataset.bytes.before(shares[from], slab.last) - skipped;
        if (bytes == 0) return;
        Message& message =
            messages_.emplace_back(Message{&dataset, from, slab.writer, skipped, bytes, 0, 0});
        if (slab.writer != self) return;
        message.slab = dataset.slabs.size() - 1;
        message.part = dataset.slabs.back().parts.size();
        dataset.slabs.back().parts.push_back({shares[from], skipped, nullptr});
        if (from != self) bytes_needed_ += bytes;
      };
      if (slab.writer == self) dataset.slabs.push_back({slab.first, slab.last, {}});
      if (slab.writer != self) add(self);
      for (int rank = 0; rank < std::ssize(shares) && slab.writer == self; ++rank) add(rank);
    }
  }

  void exchange(std::byte* room) {
    constexpr Index most_bytes = Index{1} << 30U;
    const int self = draft.grid.rank;
    std::vector<MPI_Request> requests;
    for (const auto& [dataset, from, to, skipped, bytes, slab, part] : messages_) {
      std::byte* values =
          from == self ? dataset->values + skipped : std::exchange(room, room + bytes);
      if (to == self) dataset->slabs[slab].parts[part].values = values;
      for (Index done = 0; done < bytes && from != to; done += most_bytes) {
        const auto count = static_cast<int>(std::min(most_bytes, bytes - done));
        from == self ? MPI_Isend(values + done, count, MPI_BYTE, to, move_tag, comm_,
                                 &requests.emplace_back())
                     : MPI_Irecv(values + done, count, MPI_BYTE, from, move_tag, comm_,
                                 &requests.emplace_back());
      }
    }
    for (MPI_Request& request : requests) MPI_Wait(&request, MPI_STATUS_IGNORE);
  }

  MPI_Comm comm_;
  std::vector<CopiedDataset> datasets_;  ///< the fields come first
  std::vector<Copier> copiers_;
  std::vector<Message> messages_;
  std::vector<std::optional<std::uint64_t>> devices_checksums_;
  Index bytes_needed_ = 0;
  std::optional<SlabWriter> writer_;
};

}  // namespace detail

struct BackgroundWriter::State {
  explicit State(Index limit) : memory_limit(limit) {}

  /// Whether all ranks have room for their copies. Linux would grant more than it has.
  bool reserve(const detail::GridState& grid, Index bytes) {
    Index more = bytes > memory.capacity() ? bytes - memory.capacity() : 0;
    MPI_Allreduce(MPI_IN_PLACE, &more, 1, MPI_INT64_T, MPI_SUM, grid.node);
    // A fifth is left to the program, and to the pages on their way to the disk.
    bool fits = bytes <= memory_limit && (more == 0 || more <= detail::available_memory() / 5 * 4);
    try {
      if (fits) memory.reserve("halocart background copy", bytes);
    } catch (const Error&) {
      fits = false;
    }
    MPI_Allreduce(MPI_IN_PLACE, &fits, 1, MPI_C_BOOL, MPI_LAND, grid.graph);
    if (!fits) memory = detail::Buffer(detail::Buffer::Place::pinned_host);
    return fits;
  }

  bool start(detail::WriteJob job) {
    const detail::ProfiledRegion region("halocart write");
    replaced.wait();
    // The program may change its directory before the file is complete.
    agree(detail::state_of(job.grid).graph,
          [&] { job.path = std::filesystem::absolute(job.path); });
    auto next = std::make_unique<detail::Flight>(std::move(job));
    if (!reserve(next->draft.grid, next->bytes_needed())) {
      next->draft.write_now();
      return false;
    }
    next->start(memory.data());
    flight = std::move(next);
    flight->draft.grid.workspace<detail::FileInFlight>().finish = [this] { wait(); };
    return true;
  }

  std::unique_ptr<detail::Flight> take() {
    if (flight) flight->draft.grid.workspace<detail::FileInFlight>().finish = nullptr;
    return std::move(flight);
  }

  void wait() {
    const std::unique_ptr<detail::Flight> landing = take();
    if (!landing) return;
    const auto complete = [&] { landing->complete(); };
    landing->draft.grid.rank == 0 ? replaced.dispose(landing->draft.job.path, complete)
                                  : complete();
  }

  Index memory_limit;
  int exceptions_at_start = std::uncaught_exceptions();
  detail::Buffer memory{detail::Buffer::Place::pinned_host};
  detail::Disposal replaced;
  std::unique_ptr<detail::Flight> flight;
};

BackgroundWriter::BackgroundWriter(Index memory_limit)
    : state_(std::make_unique<State>(memory_limit)) {}

BackgroundWriter::~BackgroundWriter() {
  if (!state_->flight) return;
  if (!detail::mpi_running()) {
    std::fputs(
        "halocart: MPI has ended while a file was under way, so that file is lost; call wait() "
        "first\n",
        stderr);
    std::abort();
  }
  // The file is of a state before the trouble, and may be the way back.
  if (std::uncaught_exceptions() > state_->exceptions_at_start &&
      !detail::all_ranks_arrive(state_->flight->draft.grid.graph))
    detail::abort_job("an exception ended a BackgroundWriter on this rank, but not on the others");
  try {
    state_->wait();
  } catch (const std::exception& error) {
    detail::abort_job(error.what());
  }
}

bool BackgroundWriter::write_checkpoint(const std::filesystem::path& path, const StateList& state,
                                        const Metadata& metadata, const FileOptions& options) {
  wait();
  return state_->start(detail::checkpoint_job(path, state, metadata, options));
}

bool BackgroundWriter::write_snapshot(Snapshots& series, const StateList& state,
                                      const Metadata& metadata) {
  wait();
  return state_->start(series.job(state, metadata));
}

bool BackgroundWriter::poll() {
  if (state_->flight && state_->flight->is_written()) wait();
  return !state_->flight;
}

void BackgroundWriter::wait() { state_->wait(); }
void BackgroundWriter::cancel() { state_->take(); }

}  // namespace halocart
