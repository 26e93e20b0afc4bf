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
using detail::DeviceCounts, detail::SharedBuffer, detail::available_memory, detail::choose_device,
    detail::device_clock, detail::device_counts, detail::device_name, detail::execution_text,
    detail::fields_on_device, detail::fields_on_gpu, detail::host_name, detail::host_threads,
    detail::ranks_on_node, detail::run_tasks, detail::sends_directly, detail::start_kokkos_together;
// NOLINTEND(misc-unused-using-decls)

}  // namespace halocart::internal
