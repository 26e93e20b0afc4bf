#pragma once

// Loads a field from values on other cells. No grid is made for those, so they may be too few to
// split.

#include "io/foreign_axes.hpp"

namespace halocart::detail {

Axes axes_of(const FileInfo& file);

/// Throws Error unless the file has all values of that field, over the domain of `field`.
void require_resampleable(const FileInfo& file, const FieldInfo& stored, const FieldState& field,
                          const Path& path);

/// A dataset that each rank has opened by itself.
struct OldDataset {
  hid_t dataset;
  const DatasetAxes& order;
  const Axes& cells;
  int component = all_components;  ///< the one of its own that is wanted
};

/// Sets one component or all. Call after_overwrite afterwards. Collective.
void read_resampled(FieldState& field, int component, const OldDataset& old);

}  // namespace halocart::detail
