// The C interface, for C99 and later; docs/existing-codes.md walks through it.
//
// MPI must be running. The first grid starts Kokkos unless it runs, and MPI_Finalize then ends it.
// Indices count from 0, and options that are 0 have their defaults, as have null ones.
//
// A collective call fails on all ranks with one message, and the program may go on. Only null
// pointers, and arrays of results that are too short, fail just on the rank that passes them.

#ifndef HALOCART_HALOCART_H
#define HALOCART_HALOCART_H

#include <mpi.h>
#include <stdint.h>

#include <halocart/version.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-*,readability-identifier-naming,performance-enum-size): this is C

typedef enum halocart_status {
  HALOCART_OK = 0,
  HALOCART_ERROR = 1,
  HALOCART_DAMAGED_FILE = 2  ///< an older checkpoint may serve instead
} halocart_status;

/// Why the last call that failed on this thread did so. Not collective.
const char* halocart_message(void);

// Handles may be freed in any order, before or after MPI ends, and a null one is passed over. All
// ranks free a grid, and what was made on it, in the same order.
typedef struct halocart_grid halocart_grid;
typedef struct halocart_field halocart_field;
typedef struct halocart_probes halocart_probes;
typedef struct halocart_user_data halocart_user_data;

void halocart_grid_free(halocart_grid* grid);
void halocart_field_free(halocart_field* field);
void halocart_probes_free(halocart_probes* probes);
void halocart_user_data_free(halocart_user_data* data);

// Grids. Rank numbers are those of the communicator that you pass.

typedef struct halocart_grid_options {
  int64_t cells[3];
  double lower[3];
  double upper[3];  ///< 1 where both ends are 0
  int periodic[3];
  int ranks[3];            ///< along each axis; 0 lets halocart choose
  const double* faces[3];  ///< of a stretched axis, `cells + 1` coordinates; else null
} halocart_grid_options;

/// Splits the grid over `comm`. Collective.
halocart_status halocart_grid_create(MPI_Comm comm, const halocart_grid_options* options,
                                     halocart_grid** grid);
/// Takes your split: this rank has `count` cells from `first` on. The blocks may be uneven and in
/// any order, but must tile the grid, with each cut running through all of it. A periodic
/// Cartesian communicator is refused unless the options make an axis periodic. Collective.
halocart_status halocart_grid_adopt(MPI_Comm comm, const halocart_grid_options* options,
                                    const int64_t first[3], const int64_t count[3],
                                    halocart_grid** grid);
/// This rank's cells. Not collective.
halocart_status halocart_grid_block(const halocart_grid* grid, int64_t first[3], int64_t count[3]);

// Fields.

enum {
  HALOCART_DOUBLE,
  HALOCART_FLOAT,
  HALOCART_INT8,
  HALOCART_UINT8,
  HALOCART_INT32,
  HALOCART_UINT32,
  HALOCART_INT64,
  HALOCART_UINT64,
  HALOCART_FLOAT_COMPLEX,
  HALOCART_DOUBLE_COMPLEX
};

/// Where values sit. Face `i` is the lower side of cell `i`, and an x edge runs along x.
enum {
  HALOCART_CELL = 0,
  HALOCART_X_FACE = 1,
  HALOCART_Y_FACE = 2,
  HALOCART_Z_FACE = 4,
  HALOCART_X_EDGE = 6,
  HALOCART_Y_EDGE = 5,
  HALOCART_Z_EDGE = 3,
  HALOCART_NODE = 7
};

typedef struct halocart_field_options {
  int type;     ///< HALOCART_DOUBLE and so on
  int halo[3];  ///< layers of ghosts
  int location;
  int components;  ///< 1 by default
  // For halocart_field_wrap only:
  /// In values, along x, y, z and the component. By default there are no gaps, with x fastest.
  int64_t strides[4];
  /// Whether each block also holds its upper faces, as its neighbours there do. An exchange leaves
  /// these copies alone, a probe takes their mean, and a checkpoint takes the upper neighbour's.
  int shared_faces;
  int on_device;  ///< the array is in GPU memory, as a GPU build needs
} halocart_field_options;

/// A field whose values stay in your array, which holds the block and its ghosts. `array` points at
/// its first element, the lowest ghost. Collective.
halocart_status halocart_field_wrap(const halocart_grid* grid, const char* name, void* array,
                                    const halocart_field_options* options, halocart_field** field);
/// Moves a wrapped field to another array with the same layout. Not collective.
halocart_status halocart_field_rebind(const halocart_field* field, void* array);

/// A field with storage of its own, which starts at 0. Collective.
halocart_status halocart_field_create(const halocart_grid* grid, const char* name,
                                      const halocart_field_options* options,
                                      halocart_field** field);
/// The values that this rank stores. Not collective.
halocart_status halocart_field_block(const halocart_field* field, int64_t first[3],
                                     int64_t count[3]);
/// From or to a host array of just those `count` values, with x fastest and the component slowest.
/// The first is collective, and the second is not.
halocart_status halocart_field_copy_from(const halocart_field* field, int64_t count,
                                         const void* values);
halocart_status halocart_field_copy_to(const halocart_field* field, int64_t count, void* values);

/// Fills the ghosts that are copies of values, at edges and corners too, with one message to each
/// neighbour. In a wrapped array, those beyond walls are left alone. Collective.
halocart_status halocart_exchange_halos(int field_count, halocart_field* const* fields);

// Probes. A point is three doubles. Its owners are the 1, 2, 4 or 8 ranks whose closed blocks
// contain it. Results are doubles: each point has the components of all fields together, and a
// complex value is two. `size` is the length of your array.

enum { HALOCART_LINEAR, HALOCART_NEAREST, HALOCART_CUBIC };

typedef struct halocart_probe_options {
  int interpolation;
  int outside_is_nan;  ///< else a point outside the domain is an error
} halocart_probe_options;

/// Every rank passes the same points, or the job is aborted. Collective.
halocart_status halocart_probes_create(const halocart_grid* grid, int64_t point_count,
                                       const double* points, const halocart_probe_options* options,
                                       halocart_probes** probes);
/// Takes other points. Collective.
halocart_status halocart_probes_move_to(const halocart_probes* probes, int64_t point_count,
                                        const double* points);

/// The ranks, ascending. Not collective.
halocart_status halocart_probes_owners(const halocart_probes* probes, int64_t point, int* count,
                                       int ranks[8]);
/// The points that this rank owns, ascending. The list lasts until the probes move or are freed.
/// Not collective.
halocart_status halocart_probes_owned_indices(const halocart_probes* probes, int64_t* count,
                                              const int64_t** indices);

/// The values at all points, on every rank. It exchanges the ghosts that it needs. Collective.
halocart_status halocart_probes_sample(halocart_probes* probes, int field_count,
                                       halocart_field* const* fields, int64_t size, double* values);
/// The same at the owned points only. Collective; it waits for neighbours only.
halocart_status halocart_probes_sample_owned(halocart_probes* probes, int field_count,
                                             halocart_field* const* fields, int64_t size,
                                             double* values);

/// `numbers` has this rank's own `width` numbers for each owned point, and gets the mean over that
/// point's owners, with the same bits on all of them. Any other `size` aborts the job.
/// Collective; it waits for neighbours only.
halocart_status halocart_probes_average(const halocart_probes* probes, int width, int64_t size,
                                        double* numbers);
/// As halocart_probes_average.
halocart_status halocart_probes_sum(const halocart_probes* probes, int width, int64_t size,
                                    double* numbers);
halocart_status halocart_probes_min(const halocart_probes* probes, int width, int64_t size,
                                    double* numbers);
halocart_status halocart_probes_max(const halocart_probes* probes, int width, int64_t size,
                                    double* numbers);

/// The transpose of sampling: adds weight times amount to the values around each point. Every rank
/// passes all amounts; if they differ, the first call fails and a later one aborts the job.
/// Collective; after the first call it waits for neighbours only.
halocart_status halocart_probes_inject(const halocart_probes* probes, const halocart_field* field,
                                       int64_t size, const double* amounts);

/// The values at points that differ from rank to rank, anywhere in the domain. Collective.
halocart_status halocart_query(int field_count, halocart_field* const* fields, int64_t point_count,
                               const double* points, const halocart_probe_options* options,
                               int64_t size, double* values);

// Checkpoints: one HDF5 file, whatever the number of ranks. `data` may be null.

/// The file appears, or replaces an older one, only when it is whole and on disk. A state with more
/// NaN or infinite numbers than the older one does not replace it. The step, time and data must be
/// the same on all ranks. Collective.
halocart_status halocart_write_checkpoint(const char* path, int field_count,
                                          halocart_field* const* fields, int64_t step, double time,
                                          const halocart_user_data* data);
/// Loads the fields by name, and exchanges the ghosts of wrapped ones. After an error they are as
/// they were. `step` and `time` may be null. Collective.
halocart_status halocart_read_checkpoint(const char* path, int field_count,
                                         halocart_field* const* fields, int64_t* step, double* time,
                                         halocart_user_data* data);

// Your own state in a checkpoint, by name. None of these is collective. One number is stored as a
// scalar. A `get` needs the count that was set; halocart_user_data_count gives it, or 0.

halocart_status halocart_user_data_create(halocart_user_data** data);
halocart_status halocart_user_data_count(const halocart_user_data* data, const char* key,
                                         int64_t* count);
halocart_status halocart_user_data_set_integers(halocart_user_data* data, const char* key,
                                                int64_t count, const int64_t* values);
halocart_status halocart_user_data_get_integers(const halocart_user_data* data, const char* key,
                                                int64_t count, int64_t* values);
halocart_status halocart_user_data_set_reals(halocart_user_data* data, const char* key,
                                             int64_t count, const double* values);
halocart_status halocart_user_data_get_reals(const halocart_user_data* data, const char* key,
                                             int64_t count, double* values);
halocart_status halocart_user_data_set_text(halocart_user_data* data, const char* key,
                                            const char* text);
/// The text lasts until the data changes.
halocart_status halocart_user_data_get_text(const halocart_user_data* data, const char* key,
                                            const char** text);

// NOLINTEND(modernize-*,readability-identifier-naming,performance-enum-size)

#ifdef __cplusplus
}
#endif

#endif
