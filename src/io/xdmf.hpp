#pragma once

// XDMF 2, as text.

#include <string>

#include <halocart/io/checkpoint.hpp>

namespace halocart::detail {

/// The grid of one snapshot, which lies beside the index as `file_name`.
std::string xdmf_of_step(const FileInfo& snapshot, const std::string& file_name);
/// The whole index, from the steps' texts.
std::string xdmf_of_series(const std::string& steps);

}  // namespace halocart::detail
