#include "runtime/device.hpp"

#include <algorithm>
#include <cstdlib>
#include <span>

#include <dlfcn.h>

#include "base/execution.hpp"
#include "base/text.hpp"
#include "base/tuning.hpp"
#include "base/vendor.hpp"
#include "runtime/device_choice.hpp"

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

#ifdef HALOCART_VENDOR

int visible_devices() {
  int count = 0;
  return HALOCART_VENDOR(GetDeviceCount)(&count) == HALOCART_VENDOR(Success) ? count : 0;
}

/// The device that the program has chosen for itself.
std::optional<int> device_in_use() {
  int device = 0;
  if (HALOCART_VENDOR(GetDevice)(&device) != HALOCART_VENDOR(Success)) return std::nullopt;
  if (device != 0) return device;
#ifdef KOKKOS_ENABLE_CUDA
  // Device 0 is also the answer where none was chosen. Only the driver can tell the two apart.
  void* const driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  const auto context_of = reinterpret_cast<int (*)(void**)>(dlsym(driver, "cuCtxGetCurrent"));
  void* context = nullptr;
  if (context_of != nullptr && context_of(&context) == 0 && context != nullptr) return 0;
#endif
  return std::nullopt;
}

void use_device(int device) {
  setenv("KOKKOS_DEVICE_ID", to_text(device).c_str(), 1);
  // Now, since some MPIs bind to the current device when they start. Kokkos reports a failure.
  static_cast<void>(HALOCART_VENDOR(SetDevice)(device));
}

#elif defined(KOKKOS_ENABLE_SYCL)

// SYCL has no current device, for a program to set or for MPI to bind to, and may list a GPU once
// for each of its drivers. So the choice is left to Kokkos, which goes by the launcher too.
int visible_devices() { return 0; }
std::optional<int> device_in_use() { return std::nullopt; }
void use_device(int /*device*/) {}

#else

std::optional<int> emulated_device;

int visible_devices() { return has_device_paths ? 4 : 0; }
std::optional<int> device_in_use() { return emulated_device; }
void use_device(int device) { emulated_device = device; }

#endif

}  // namespace

void choose_device(int argc, char** argv, std::optional<int> rank_on_node) {
  const int count = visible_devices();
  if (count == 0 || kokkos_is_told_a_device(std::span(argv, argc))) return;
  if (const std::optional<int> own = device_in_use()) return use_device(*own);
  if (const std::optional<int> told = launchers_local_rank()) rank_on_node = told;
  if (rank_on_node) use_device(*rank_on_node % count);
}

#ifdef HALOCART_VENDOR

void require_device() {
  int count = 0;
  const auto status = HALOCART_VENDOR(GetDeviceCount)(&count);
  if (status != HALOCART_VENDOR(Success) || count == 0) {
    fail("this program was built for a GPU, but finds none: ",
         HALOCART_VENDOR(GetErrorString)(status));
  }
}

DeviceName device_name() {
  int device = 0;
#ifdef KOKKOS_ENABLE_CUDA
  cudaDeviceProp properties{};
#else
  hipDeviceProp_t properties{};
#endif
  std::array<char, 64> bus{};
  if (HALOCART_VENDOR(GetDevice)(&device) != HALOCART_VENDOR(Success) ||
      HALOCART_VENDOR(GetDeviceProperties)(&properties, device) != HALOCART_VENDOR(Success) ||
      HALOCART_VENDOR(DeviceGetPCIBusId)(bus.data(), bus.size(), device) !=
          HALOCART_VENDOR(Success))
    return {"an unknown device", ""};
  return {properties.name, bus.data()};
}

#else

void require_device() {}

DeviceName device_name() {
#ifdef KOKKOS_ENABLE_SYCL
  return {ExecutionSpace().sycl_queue().get_device().get_info<sycl::info::device::name>(), ""};
#else
  if (!fields_are_emulated()) return {};
  return {"an emulated device", to_text(emulated_device.value_or(0))};
#endif
}

#endif

bool sends_directly(int ranks_on_node) {
  if (tuning().gpu_aware_mpi) return *tuning().gpu_aware_mpi;
  return gpu_build && mpi_says_aware() && ranks_reach_each_other(visible_devices(), ranks_on_node);
}

std::string execution_text(int ranks_on_node) {
  if (fields_on_device()) {
    return text("Kokkos ", back_end_name(), " on ", device_name().model, ", halos ",
                sends_directly(ranks_on_node) ? "straight from device memory"
                                              : "through pinned host memory");
  }
  return text("Kokkos ", back_end_name(), " with ", host_threads(),
              host_threads() == 1 ? " thread" : " threads", " a rank");
}

}  // namespace halocart::detail
