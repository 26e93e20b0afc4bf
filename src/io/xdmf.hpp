#pragma once

// XDMF 2, as text.

#include <string>
#include <string_view>

#include <halocart/io/checkpoint.hpp>

namespace halocart::detail {

/// The grid of one snapshot, which lies beside the index as `file_name`.
std::string xdmf_of_step(const FileInfo& snapshot, const std::string& file_name);

/// What comes before and after the steps' texts in the index.
inline constexpr std::string_view xdmf_head = R"(<?xml version="1.0" encoding="UTF-8"?>
<Xdmf Version="2.0">
 <Domain>
  <Grid Name="snapshots" GridType="Collection" CollectionType="Temporal">
)";
inline constexpr std::string_view xdmf_tail = "  </Grid>\n </Domain>\n</Xdmf>\n";

}  // namespace halocart::detail
