// What the Fortran module needs beyond the C interface. Its interfaces are made from this file.

#pragma once

#include <halocart/halocart.h>

// NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C
extern "C" {

/// The state of a grid, whose ranks agree on errors.
typedef struct halocart_fortran_ranks halocart_fortran_ranks;

/// A Fortran array, by its own dimensions. Only one that is to be wrapped has a base, bounds and
/// strides.
typedef struct halocart_fortran_array {
  void* base;  ///< null where it is not allocated
  int type;
  int rank;
  int misplaced;  ///< the compiler has given two different addresses for one element
  int64_t extents[15];
  int64_t lower[5];
  int64_t strides[5];  ///< in bytes
} halocart_fortran_array;

/// How a field lies in its array, which a later array must match.
typedef struct halocart_fortran_wrapping {
  halocart_fortran_array array;
  int axes;
  int components_first;
  int64_t corner;  ///< the bytes before the field's lowest ghost
} halocart_fortran_wrapping;

/// Prints the last message, mostly once, and ends the job.
void halocart_fortran_stop(void);
halocart_status halocart_fortran_fail(const char* message);
const halocart_fortran_ranks* halocart_fortran_ranks_of(const halocart_grid* grid);
/// Turns an error on any of the ranks into the same one on all. Without `ranks`, they are those of
/// `comm`, if that is given. Collective.
halocart_status halocart_fortran_agree(halocart_status status, const halocart_fortran_ranks* ranks,
                                       const int* comm);

/// `first` and `last` count from 1, and are null for a new split. The first `open_axes` axes take
/// their periods from the communicator. Collective.
halocart_status halocart_fortran_grid(int comm, const halocart_grid_options* options, int open_axes,
                                      const int first[3], const int last[3], halocart_grid** grid);

/// `options` has the location and the flags. An entry of `ghosts` or `first` that the user has not
/// given is -INT_MAX. Collective.
halocart_status halocart_fortran_wrap(const halocart_grid* grid, const char* name,
                                      const int ghosts[3], const int first[3],
                                      const halocart_field_options* options,
                                      halocart_fortran_wrapping* wrapping, halocart_field** field);
halocart_status halocart_fortran_rebind(const halocart_field* field,
                                        const halocart_fortran_wrapping* wrapping,
                                        const halocart_fortran_array* array);

// Whether an array fits its use. A plain list may have any shape, but for its length.

/// For this rank's values of the field, or with `root` for all of them on that rank.
halocart_status halocart_fortran_check_values(const halocart_field* field,
                                              const halocart_fortran_array* array, const int* root);
/// For the fields' numbers at each of some points.
halocart_status halocart_fortran_check_samples(int field_count, halocart_field* const fields[],
                                               const halocart_fortran_array* array);
/// For this rank's cells beside a wall.
halocart_status halocart_fortran_check_wall(const halocart_fortran_ranks* ranks, int wall,
                                            const halocart_fortran_array* array);
/// For `width` numbers at each owned point, with `size` in all. Collective.
halocart_status halocart_fortran_check_owned(const halocart_probes* probes, int width,
                                             int64_t size);
/// For a component's number, from 1.
halocart_status halocart_fortran_check_component(const halocart_field* field, int component);

int halocart_fortran_type_of(const halocart_field* field);
}
// NOLINTEND(modernize-*,readability-identifier-naming)
