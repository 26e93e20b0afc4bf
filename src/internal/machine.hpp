#pragma once

// For the driver and the tool. The back end, the devices and the memory that a job runs on.

#include "base/buffer.hpp"
#include "base/execution.hpp"
#include "internal/basics.hpp"
#include "runtime/device.hpp"
#include "runtime/memory.hpp"
#include "runtime/start_kokkos.hpp"

namespace halocart::internal {

// NOLINTBEGIN(misc-unused-using-decls)
using detail::SharedBuffer, detail::available_memory, detail::device_name, detail::execution_text,
    detail::fields_on_device, detail::fields_on_gpu, detail::gpu_aware_mpi, detail::host_threads,
    detail::run_tasks, detail::start_kokkos_together, detail::wait_for_device;
// NOLINTEND(misc-unused-using-decls)

}  // namespace halocart::internal
