// read_dataset. Each rank reads its block by itself, and not through MPI-IO, whose collective reads
// mishandle chunks that were never written, and cannot follow virtual datasets.

#include <halocart/io/checkpoint.hpp>

#include "field/host_copies.hpp"
#include "io/fitting.hpp"
#include "io/foreign_attributes.hpp"
#include "io/foreign_axes.hpp"
#include "io/foreign_file.hpp"
#include "io/foreign_values.hpp"
#include "io/resampled.hpp"
#include "io/series.hpp"
#include "io/state_file.hpp"
#include "io/stored_file.hpp"

namespace halocart {
namespace detail {
namespace {

/// The values that are to be read.
struct Source {
  std::string dataset;
  int components;  ///< that the dataset must have
  int component = all_components;
  std::optional<Axes> cells{};  ///< for resampling, if the file tells them
};

/// A field in one of halocart's own files says where its values are, and has a checksum.
Source stored_source(const Path& path, const std::string& name, const FieldState& field,
                     const DatasetOptions& options) {
  std::optional<StoredFile> file;
  const FieldInfo* stored = nullptr;
  Source source{"", field.components(options.component).count};
  agree(field.grid.graph, [&] {
    const std::vector<FieldInfo>& fields = file.emplace(path).info().fields;
    const Choice choice = choose("the file", fields, name);
    stored = &fields[choice.field];
    source.dataset = "/fields/" + stored->name;
    if (choice.component != all_components) {
      if (source.components > 1)
        fail("that is one component, but field '", field.name, "' has ", source.components);
      source = {source.dataset, stored->components, choice.component};
    }
    if (!options.check_coordinates) return;
    if (options.resample) {
      require_resampleable(file->info(), *stored, field, path);
      source.cells = axes_of(file->info());
    } else {
      require_same_faces(file->info(), field.grid.geometry, path);
    }
    if (stored->location == field.options.location) return;
    fail("its values are at location ", name_of(stored->location), ", and those of field '",
         field.name, "' at ", name_of(field.options.location));
  });
  file.value().verify(field.grid.graph, *stored);
  return source;
}

void read_block(FieldState& field, hid_t dataset, const DatasetAxes& axes, const Source& source,
                const DatasetOptions& options) {
  const Encoding encoding(dataset);
  const Box& block = field.layout.block;
  const int components = field.components(options.component).count;
  const Index numbers = Index{components} * info(field.type).scalars;
  const Pieces pieces = Pieces::of_at_most(block, field.grid.thresholds.piece_bytes / 8 / numbers);
  for (Index n = 0; n < pieces.count(); ++n) {
    const auto [in_file, first, strides] = axes.select(pieces[n], source.component);
    const std::vector<std::byte> values =
        encoding.read_as(field.type, in_file, pieces[n].count() * components);
    upload(field, relative_to(pieces[n], block.lower), values.data() + first * field.value_bytes,
           strides, options.component);
  }
}

/// Collective.
void read_source(FieldState& field, hid_t dataset, Source source, const DatasetOptions& options) {
  std::optional<DatasetAxes> axes;
  agree(field.grid.graph, [&] {
    axes.emplace(dataset, field, source.components, options);
    if (!options.resample) return read_block(field, dataset, *axes, source, options);
    if (!source.cells) source.cells = axes->cells_over(field);
  });
  if (options.resample)
    read_resampled(field, options.component,
                   {dataset, axes.value(), source.cells.value(), source.component});
}

}  // namespace
}  // namespace detail

void read_dataset(const std::filesystem::path& path, const std::string& dataset,
                  const AnyField& field, const DatasetOptions& options) {
  detail::FieldState& state = detail::state_of(field);
  detail::require_writable("read_dataset", state);
  detail::finish_file_in_flight(state.grid);
  MPI_Comm comm = state.grid.graph;
  detail::require_same_call(
      comm, "read_dataset",
      detail::checksum_of(path.string(), dataset, field.name(), options.check_coordinates,
                          options.component, options.resample));
  const auto [first, last] = detail::chosen_components("read_dataset", options.component, state);
  const detail::h5::Quiet quiet;
  const auto with_context = [&](const Error& error) {
    return detail::text("cannot read dataset '", dataset, "' of ", detail::quoted(path), ": ",
                        error.what());
  };
  try {
    detail::h5::Handle file;
    detail::h5::Handle opened;
    bool is_own = false;
    const detail::Path name = (detail::Path("/") / dataset).lexically_normal();
    agree(comm, [&] {
      file = detail::open_foreign_file(path);
      is_own = detail::text_of(file, "format") == "halocart" && name.parent_path() == "/fields";
    });
    const detail::Source source =
        is_own ? detail::stored_source(path, name.filename().string(), state, options)
               : detail::Source{dataset, last - first};
    agree(comm, [&] { opened = detail::open_foreign_dataset(file, path, source.dataset); });
    detail::after_write(state);  // also where it fails half way
    detail::read_source(state, opened, source, options);
  } catch (const DamagedFile& error) {
    throw DamagedFile(with_context(error));
  } catch (const Error& error) {
    throw Error(with_context(error));
  }
  detail::after_overwrite(state, last - first == field.components());
}

}  // namespace halocart
