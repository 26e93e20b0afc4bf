#pragma once

// For the driver and the tool. Text, numbers, boxes, the time, and agreement between ranks.

#include "base/boxes.hpp"
#include "base/checksum.hpp"
#include "base/plain_text.hpp"
#include "base/stopwatch.hpp"
#include "base/strided.hpp"
#include "base/text.hpp"
#include "base/value_info.hpp"
#include "runtime/agreement.hpp"
#include "runtime/communicator.hpp"

namespace halocart::internal {

// NOLINTBEGIN(misc-unused-using-decls)
using detail::Communicator, detail::FunctionRef, detail::Pieces, detail::Stopwatch,
    detail::abort_job, detail::all_ranks_arrive, detail::axis_names, detail::broadcast,
    detail::bytes_text, detail::ceil_div, detail::even_part, detail::checksum_of,
    detail::checksum_term, detail::clock_seconds, detail::dense_strides, detail::fail,
    detail::flaw_of_name, detail::flaw_of_probe_name, detail::info, detail::offset_of,
    detail::parse_number, detail::printable, detail::quoted_list, detail::rank_in,
    detail::relative_to, detail::round_up, detail::same_on_all_ranks, detail::share_of,
    detail::size_of, detail::size_text, detail::text, detail::to_text, detail::with_range;
// NOLINTEND(misc-unused-using-decls)

}  // namespace halocart::internal
