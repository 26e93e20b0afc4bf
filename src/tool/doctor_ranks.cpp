// What each rank runs on, and with.

#include <algorithm>
#include <bitset>
#include <fstream>
#include <map>

#include <dlfcn.h>
#include <hdf5.h>
#include <sched.h>

#include <halocart/base/kokkos.hpp>

#include "app/version.hpp"
#include "internal/machine.hpp"
#include "tool/examination.hpp"
#include "tool/shared_work.hpp"

namespace halocart::tool {
namespace {

using Cores = std::bitset<1024>;

constexpr std::size_t most_ranks_listed = 256;

std::vector<std::string> texts_from_all(const std::string& own) {
  std::array<char, 256> fixed{};
  own.copy(fixed.data(), fixed.size() - 1);
  std::vector<std::string> all;
  for (const auto& other : from_all(fixed)) all.emplace_back(other.data());
  return all;
}

/// None where the system does not tell.
Cores own_cores() {
  Cores cores;
#ifdef __linux__
  // OpenMP may have bound each thread to a core of its own.
  std::mutex mutex;
  run_tasks("halocart cores", host_threads(), [&](Index) {
    cpu_set_t set;
    if (sched_getaffinity(0, sizeof(set), &set) != 0) return;
    const std::lock_guard lock(mutex);
    for (std::size_t n = 0; n < cores.size(); ++n) cores[n] = cores[n] || CPU_ISSET(n, &set);
  });
#endif
  return cores;
}

/// As in "0-3,8".
std::string cores_text(const Cores& cores) {
  std::string list;
  for (std::size_t n = 0; n < cores.size(); ++n) {
    if (!cores[n]) continue;
    const std::size_t first = n;
    while (n + 1 < cores.size() && cores[n + 1]) ++n;
    list += text(list.empty() ? "" : ",", first, n > first ? text("-", n) : "");
  }
  return list.empty() ? "unknown" : list;
}

/// The file that a function was loaded from.
std::string library_of(const char* function) {
  Dl_info found{};
  void* address = dlsym(RTLD_DEFAULT, function);
  return address != nullptr && dladdr(address, &found) != 0 ? text(", ", found.dli_fname) : "";
}

std::string processor_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("model name"))
      return line.substr(std::min(line.find(':') + 2, line.size()));
  }
  return "unknown";
}

/// MPI fixes only the order of the levels, not their values.
const char* thread_level() {
  int level = 0;
  MPI_Query_thread(&level);
  if (level == MPI_THREAD_SINGLE) return "single";
  if (level == MPI_THREAD_FUNNELED) return "funneled";
  return level == MPI_THREAD_SERIALIZED ? "serialized" : "multiple";
}

std::vector<std::pair<const char*, std::string>> own_software() {
  std::array<unsigned, 3> hdf5{};
  H5get_libversion(hdf5.data(), &hdf5[1], &hdf5[2]);
  return {{"halocart", internal::version_text()},
          {"MPI", app::detail::mpi_name() + library_of("PMPI_Init")},
          {"thread level", thread_level()},
          {"HDF5", text(hdf5[0], ".", hdf5[1], ".", hdf5[2], library_of("H5open"))},
          {"Kokkos", text(KOKKOS_VERSION / 10000, ".", KOKKOS_VERSION / 100 % 100)},
          {"execution", execution_text(ranks_on_node(MPI_COMM_WORLD))},
          {"processor", processor_name()}};
}

struct Place {
  int rank;
  Cores cores;
  int threads;
  std::string device;  ///< its id
};

/// Returns whether the host has more threads than cores for them.
bool examine_host(Examination& examination, const std::string& host,
                  const std::vector<Place>& places) {
  const auto warn_of_first_pair = [&](const auto& share, const char* words) {
    for (std::size_t b = 1; b < places.size(); ++b) {
      for (std::size_t a = 0; a < b; ++a) {
        if (share(places[a], places[b]))
          return examination.warn(
              text("ranks ", places[a].rank, " and ", places[b].rank, " on ", host, words));
      }
    }
  };
  warn_of_first_pair([](const Place& a, const Place& b) { return (a.cores & b.cores).any(); },
                     " share cores; bind each rank to its own, as with mpiexec --bind-to core");
  warn_of_first_pair(
      [](const Place& a, const Place& b) { return !a.device.empty() && a.device == b.device; },
      " share a device; start one rank for each GPU");
  Cores all;
  std::size_t threads = 0;
  for (const Place& place : places) {
    all |= place.cores;
    threads += place.threads;
  }
  if (all.none() || threads <= all.count()) return false;
  examination.warn(text(host, " runs ", threads, " threads on ", all.count(), " cores"));
  return true;
}

}  // namespace

bool examine_ranks(Examination& examination) {
  examination.announce("Asking every rank for its set-up");
  const std::vector<std::string> hosts = texts_from_all(host_name());
  const std::vector<Cores> cores = from_all(own_cores());
  const std::vector<int> threads = from_all(host_threads());
  const std::vector<std::string> models = texts_from_all(device_name().model);
  const std::vector<std::string> devices = texts_from_all(device_name().id);
  examination.conclude(0);

  say("");
  for (const auto& [what, own] : own_software()) {
    const std::vector<std::string> all = texts_from_all(own);
    say(fmt::format("{:<14}{}", what, all[0]));
    const auto other =
        std::ranges::find_if(all, [&](const std::string& its) { return its != all[0]; });
    if (other == all.end()) continue;
    const auto rank = other - all.begin();
    examination.warn(text("rank ", rank, " on ", hosts[rank], " differs in ", what, ": ", *other));
  }

  constexpr const char* row = "{:>6}  {:<20} {:<14} {:>7}  {}";
  say("\n", fmt::format(row, "rank", "host", "cores", "threads", "device"));
  std::map<std::string, std::vector<Place>> by_host;
  for (std::size_t n = 0; n < hosts.size(); ++n) {
    by_host[hosts[n]].push_back({static_cast<int>(n), cores[n], threads[n], devices[n]});
    if (n >= most_ranks_listed) continue;
    say(fmt::format(row, n, hosts[n], cores_text(cores[n]), threads[n],
                    models[n].empty() ? "none" : text(models[n], " ", devices[n])));
  }
  if (hosts.size() > most_ranks_listed) say("and ", hosts.size() - most_ranks_listed, " more");
  bool crowded = false;
  for (const auto& [host, places] : by_host)
    crowded = examine_host(examination, host, places) || crowded;
  return crowded;
}

}  // namespace halocart::tool
