#pragma once

// For the driver and the tool. Stored files, logs, and replacing a file safely.

#include "internal/basics.hpp"
#include "io/csv.hpp"
#include "io/files.hpp"
#include "io/header.hpp"
#include "io/helper_thread.hpp"
#include "io/log.hpp"
#include "io/log_checksums.hpp"
#include "io/parallel_file.hpp"
#include "io/particle_header.hpp"
#include "io/series.hpp"
#include "io/shared_directory.hpp"
#include "io/snapshot_content.hpp"
#include "io/snapshot_index.hpp"
#include "io/state_file.hpp"
#include "io/stored_file.hpp"
#include "io/stored_probe_log.hpp"

namespace halocart::internal {

// NOLINTBEGIN(misc-unused-using-decls)
using detail::Choice, detail::Descriptor, detail::Disposal, detail::Log, detail::Moment,
    detail::Path, detail::SnapshotIndex, detail::StoredFile, detail::StoredNumber,
    detail::StoredProbeLog, detail::agreed_grid, detail::append_number, detail::checkpoint_kind,
    detail::checksum_of_metadata, detail::choose, detail::csv_cell, detail::csv_log,
    detail::datasets_of, detail::fail_on, detail::free_name_beside, detail::have_same_checksums,
    detail::name_in_set, detail::probe_log, detail::infos_of, detail::interpolation_for,
    detail::interpolation_key, detail::is_probe_log, detail::journal_of, detail::label_of,
    detail::make_directories, detail::numbered_name, detail::numbered_steps,
    detail::numbers_per_point, detail::quoted, detail::read_file, detail::remove_partial,
    detail::replace_file, detail::require_readable, detail::require_shared, detail::sample_stored,
    detail::series_of, detail::set_aside, detail::snapshot_content, detail::snapshot_kind,
    detail::unique_word, detail::validate_hints, detail::verify_probe_log, detail::write_file;
// NOLINTEND(misc-unused-using-decls)

enum class Mismatch : std::uint8_t { none, cells, domain };
/// How a checkpoint's grid differs from this one. It is `none` for a file that cannot be read. Not
/// collective.
Mismatch mismatch_of(const Path& checkpoint, const Grid& grid);
/// Whether a checkpoint can be read, and has no set of that name. Not collective.
bool lacks_particles(const Path& checkpoint, const std::string& name);

}  // namespace halocart::internal
