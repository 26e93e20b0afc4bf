#pragma once

#include <halocart/io/snapshots.hpp>

#include "io/field_data.hpp"

namespace halocart::detail {

/// What a snapshot takes from the fields. Throws Error where the options or the names do not serve.
/// Not collective.
std::vector<Extract> snapshot_content(const FieldList& fields, const SnapshotOptions& options);

}  // namespace halocart::detail
