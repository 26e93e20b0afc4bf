#include "runtime/device.hpp"

#include <algorithm>
#include <cstdlib>
#include <span>

#include <dlfcn.h>

#include <halocart/base/kokkos.hpp>

#include "base/execution.hpp"
#include "base/text.hpp"
#include "base/tuning.hpp"

// HIP's calls are CUDA's under another prefix. With SYCL, the choice of device is Kokkos's own.
#if defined(KOKKOS_ENABLE_CUDA)
#define HALOCART_VENDOR(name) cuda##name
using DeviceProperties = cudaDeviceProp;
#elif defined(KOKKOS_ENABLE_HIP)
#define HALOCART_VENDOR(name) hip##name
using DeviceProperties = hipDeviceProp_t;
#endif

namespace halocart::detail {
namespace {

/// Asks the MPI that is loaded, which need not be the one whose headers were compiled against.
bool mpi_says_aware() {
#if defined(KOKKOS_ENABLE_HIP)
  constexpr std::array queries{"MPIX_Query_rocm_support", "MPIX_Query_hip_support"};
#elif defined(KOKKOS_ENABLE_SYCL)
  constexpr std::array queries{"MPIX_Query_ze_support"};
#else
  constexpr std::array queries{"MPIX_Query_cuda_support"};
#endif

  return std::ranges::any_of(queries, [](const char* name) {
    const auto query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, name));
    return query != nullptr && query() == 1;
  });
}

}  // namespace

#ifdef HALOCART_VENDOR

void choose_device(int rank_on_node, int argc, char** argv) {
  int count = 0;
  const auto status = HALOCART_VENDOR(GetDeviceCount)(&count);
  if (status != HALOCART_VENDOR(Success) || count == 0) {
    fail("this program was built for a GPU, but finds none: ",
         HALOCART_VENDOR(GetErrorString)(status));
  }
  for (const char* variable : {"KOKKOS_DEVICE_ID", "KOKKOS_MAP_DEVICE_ID_BY", "KOKKOS_NUM_DEVICES",
                               "KOKKOS_VISIBLE_DEVICES"}) {
    if (std::getenv(variable) != nullptr) return;
  }
  for (const std::string_view flag : std::span(argv, argc)) {
    if (flag.starts_with("--kokkos-") && flag.find("device") != std::string_view::npos) return;
  }
  setenv("KOKKOS_DEVICE_ID", to_text(rank_on_node % count).c_str(), 1);
}

DeviceName device_name() {
  int device = 0;
  DeviceProperties properties{};
  std::array<char, 64> bus{};
  if (HALOCART_VENDOR(GetDevice)(&device) != HALOCART_VENDOR(Success) ||
      HALOCART_VENDOR(GetDeviceProperties)(&properties, device) != HALOCART_VENDOR(Success) ||
      HALOCART_VENDOR(DeviceGetPCIBusId)(bus.data(), bus.size(), device) !=
          HALOCART_VENDOR(Success))
    return {"an unknown device", ""};
  return {properties.name, bus.data()};
}

#else

void choose_device(int /*rank_on_node*/, int /*argc*/, char** /*argv*/) {}

DeviceName device_name() {
  if (fields_are_emulated()) return {"an emulated device", ""};
  return {fields_on_device() ? "the device that Kokkos chose" : "", ""};
}

#endif

bool gpu_aware_mpi() {
  static const bool aware =
      tuning().gpu_aware_mpi ? *tuning().gpu_aware_mpi : !fields_are_emulated() && mpi_says_aware();
  return aware;
}

std::string execution_text() {
  if (fields_on_device()) {
    return text("Kokkos ", back_end_name(), " on ", device_name().model, ", halos ",
                gpu_aware_mpi() ? "straight from device memory" : "through pinned host memory");
  }
  return text("Kokkos ", back_end_name(), " with ", host_threads(),
              host_threads() == 1 ? " thread" : " threads", " a rank");
}

}  // namespace halocart::detail
