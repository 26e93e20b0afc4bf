// The life of MPI and of the grids' communicators, under an interpreter that drops objects and
// ends at different times on different ranks.

#include <cstdlib>
#include <list>

#include "bindings/python/core.hpp"
#include "bindings/python/meeting.hpp"
#include "runtime/at_mpi_end.hpp"
#include "runtime/device.hpp"
#include "runtime/start_kokkos.hpp"

namespace halocart::python {
namespace {

struct Job {
  struct Kept {
    const Grid* grid;  ///< if it is one
    MPI_Comm comm;
    std::shared_ptr<const void> object;
  };
  std::list<Kept> kept;
  bool failed = false;
  std::optional<detail::AtMpiEnd> end;
};

Job& job() {
  static Job* const only = new Job;  // it must outlive every handler of the exit
  return *only;
}

/// A rank that is still in a call on one of its grids learns here that this one has ended.
void meet_at_the_end() {
  std::list<Meeting> meetings;
  for (const Job::Kept& kept : job().kept) {
    if (kept.grid != nullptr) meetings.emplace_back(*kept.grid, "the end", 0, false);
  }
  while (!meetings.empty()) {
    meetings.remove_if([](Meeting& meeting) {
      if (!meeting.has_ended()) return false;
      if (!meeting.same_call())
        detail::abort_job("this rank has ended without a collective call that another one is in");
      return true;
    });
  }
}

void end_job() {
  if (!job().failed) return meet_at_the_end();
  if (!detail::all_ranks_arrive(MPI_COMM_WORLD))
    detail::abort_job("an error ended this rank, but not the others");
}

/// Unlike Python's own handlers, one for `on_exit` learns the status that `sys.exit` was given.
void end_mpi(int status, void* /*payload*/) {
  job().failed = job().failed || status != 0;
  if (detail::mpi_running()) MPI_Finalize();
}

void start_mpi() {
  int ended = 0;
  MPI_Finalized(&ended);
  if (ended != 0) throw Error("MPI has ended and cannot start again");
  detail::choose_device(0, nullptr);
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
}

}  // namespace

void keep_until_all_drop(const Grid& grid, const std::shared_ptr<const void>& object) {
  job().kept.push_back({object.get() == &grid ? &grid : nullptr, grid.comm(), object});
}

void free_dropped(MPI_Comm comm) {
  std::vector<std::list<Job::Kept>::iterator> ours;
  std::vector<int> dropped;
  for (auto kept = job().kept.begin(); kept != job().kept.end(); ++kept) {
    int relation = MPI_UNEQUAL;
    MPI_Comm_compare(comm, kept->comm, &relation);
    if (relation == MPI_UNEQUAL) continue;
    ours.push_back(kept);
    dropped.push_back(kept->object.use_count() == 1 ? 1 : 0);
  }
  if (ours.empty()) return;
  MPI_Allreduce(MPI_IN_PLACE, dropped.data(), static_cast<int>(dropped.size()), MPI_INT, MPI_LAND,
                comm);
  for (std::size_t n = 0; n < ours.size(); ++n) {
    if (dropped[n] != 0) job().kept.erase(ours[n]);
  }
}

Grid new_grid(std::optional<int> comm, detail::FunctionRef<Grid(MPI_Comm)> make) {
  const bool starts_mpi = !detail::mpi_running();
  if (starts_mpi) start_mpi();
  MPI_Comm ranks = comm ? MPI_Comm_f2c(*comm) : MPI_COMM_WORLD;
  // Handlers of the exit run from the newest on, and ours must come before a GPU's runtime ends.
  const auto arrange_end = [&] {
    if (!job().end) job().end.emplace(end_job);
    if (starts_mpi) on_exit(end_mpi, nullptr);
  };
  try {
    detail::start_kokkos_until_mpi_ends(ranks);
  } catch (const Error&) {
    arrange_end();
    throw;
  }
  arrange_end();

  free_dropped(ranks);
  const auto grid = std::make_shared<Grid>(make(ranks));
  keep_until_all_drop(*grid, grid);
  // Every copy of this handle, in a field or elsewhere, counts as a user of `grid`.
  return detail::grid_of({grid, &detail::state_of(*grid)});
}

void bind_job(nb::module_& module) {
  module.def("note_failure", [] { job().failed = true; });
  module.def("has_started", [] { return job().end.has_value(); });
  module.def("on_device", detail::fields_on_device);
  module.def("mpi_version", [] {
    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> words{};
    int length = 0;
    MPI_Get_library_version(words.data(), &length);
    return std::string(words.data());
  });
}

}  // namespace halocart::python
