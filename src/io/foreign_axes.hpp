#pragma once

#include <vector>

#include <halocart/io/checkpoint.hpp>

#include "field/field_state.hpp"
#include "io/hdf5.hpp"

namespace halocart::detail {

/// Which of a field's axes each dimension of a dataset runs along, and in which direction. Without
/// names the order is z, y, x, and then the component.
class DatasetAxes {
 public:
  /// Throws Error where the dataset does not fit the field, or its coordinates are to be checked
  /// and are not those of the field's values. It must have that many `components`.
  DatasetAxes(hid_t dataset, const FieldState& field, int components,
              const DatasetOptions& options);

  /// For resampling: the cells that the dataset's values stand for, over the field's domain. Throws
  /// Error where its coordinates are those of another domain.
  [[nodiscard]] Axes cells_over(const FieldState& field) const;

  /// Where some values of the field are.
  struct Selection {
    h5::Handle in_file;
    /// Of the values in the order that HDF5 reads them: the place of the box's first, and the steps
    /// from there, which are negative along a reversed axis.
    Index first = 0;
    Strides strides{};
  };
  /// `box` has global indices. `component` is one of the dataset's, or `all_components`.
  [[nodiscard]] Selection select(const Box& box, int component) const;

 private:
  struct Dimension {
    Index extent = 0;
    int axis = -1;  ///< 3 for the components, and -1 for a dimension of extent 1 that is left over
    bool reversed = false;
    std::string name;
    std::vector<double> coordinates;
  };

  void read_names();
  void assign_axes(const FieldState& field, int components);
  static void orient(Dimension& dimension);
  /// The first of its coordinates that is not where the field has a value.
  static std::optional<Index> first_misplaced(const Dimension& dimension, const FieldState& field);
  [[nodiscard]] GridAxis cells_along(int axis, const FieldState& field) const;

  hid_t dataset_;
  DatasetOptions options_;
  std::vector<Dimension> dimensions_;
};

}  // namespace halocart::detail
