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

#ifdef __GNUC__
#define HALOCART_MUST_USE __attribute__((warn_unused_result))
#else
#define HALOCART_MUST_USE
#endif

#ifdef __cplusplus
extern "C" {
#endif

// The Fortran module's interfaces are made from this file, so a parameter that is an array of
// numbers or of handles has brackets.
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
typedef struct halocart_solver halocart_solver;
typedef struct halocart_user_data halocart_user_data;
typedef struct halocart_snapshots halocart_snapshots;
typedef struct halocart_log halocart_log;

void halocart_grid_free(halocart_grid* grid);
void halocart_field_free(halocart_field* field);
void halocart_probes_free(halocart_probes* probes);
void halocart_solver_free(halocart_solver* solver);
void halocart_user_data_free(halocart_user_data* data);
void halocart_snapshots_free(halocart_snapshots* series);
void halocart_log_free(halocart_log* log);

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
HALOCART_MUST_USE halocart_status halocart_grid_create(MPI_Comm comm,
                                                       const halocart_grid_options* options,
                                                       halocart_grid** grid);
/// Takes your split: this rank has `count` cells from `first` on. The blocks may be uneven and in
/// any order, but must tile the grid, with each cut running through all of it. A periodic
/// Cartesian communicator is refused unless the options make an axis periodic. Collective.
HALOCART_MUST_USE halocart_status halocart_grid_adopt(MPI_Comm comm,
                                                      const halocart_grid_options* options,
                                                      const int64_t first[3],
                                                      const int64_t count[3], halocart_grid** grid);
/// This rank's cells. Not collective.
HALOCART_MUST_USE halocart_status halocart_grid_block(const halocart_grid* grid, int64_t first[3],
                                                      int64_t count[3]);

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
  int on_device;  ///< the array is in GPU memory
} halocart_field_options;

/// A field whose values stay in your array, which holds the block and its ghosts. `array` points at
/// its first element, the lowest ghost. Collective.
HALOCART_MUST_USE halocart_status halocart_field_wrap(const halocart_grid* grid, const char* name,
                                                      void* array,
                                                      const halocart_field_options* options,
                                                      halocart_field** field);
/// Moves a wrapped field to another array with the same layout. Not collective.
HALOCART_MUST_USE halocart_status halocart_field_rebind(const halocart_field* field, void* array);

/// A field with storage of its own, which starts at 0. Collective.
HALOCART_MUST_USE halocart_status halocart_field_create(const halocart_grid* grid, const char* name,
                                                        const halocart_field_options* options,
                                                        halocart_field** field);
/// The values that this rank stores. Not collective.
HALOCART_MUST_USE halocart_status halocart_field_block(const halocart_field* field,
                                                       int64_t first[3], int64_t count[3]);
/// From or to a host array of just those `count` values, with x fastest and the component slowest.
/// The first is collective, and the second is not.
HALOCART_MUST_USE halocart_status halocart_field_copy_from(const halocart_field* field,
                                                           int64_t count, const void* values);
HALOCART_MUST_USE halocart_status halocart_field_copy_to(const halocart_field* field, int64_t count,
                                                         void* values);

/// The same for all values of the grid, on the rank `root`. The others' arrays are not used.
/// Collective.
HALOCART_MUST_USE halocart_status halocart_field_gather(const halocart_field* field, int root,
                                                        int64_t count, void* values);
HALOCART_MUST_USE halocart_status halocart_field_scatter(const halocart_field* field, int root,
                                                         int64_t count, const void* values);
/// Sets `to` from a field of its kind on another grid, with the same domain and ranks. The integral
/// is kept. Collective.
HALOCART_MUST_USE halocart_status halocart_field_resample(const halocart_field* from,
                                                          const halocart_field* to);

// Halos. An exchange fills the ghosts that are copies of values, with one message to each
// neighbour. In a wrapped array, those beyond walls are left alone. All but polling is collective,
// and waits for neighbours only.

HALOCART_MUST_USE halocart_status halocart_exchange_halos(int field_count,
                                                          halocart_field* const fields[]);
/// Leaves out the ghosts at the block's edges and corners, and so has 6 neighbours and not 26.
HALOCART_MUST_USE halocart_status halocart_exchange_faces(int field_count,
                                                          halocart_field* const fields[]);

/// Sends the values as they are now. Until the exchange is finished, you may read and write them,
/// but not the ghosts. Calls that change or probe these fields are refused meanwhile, and freeing
/// one of them gives the exchange up.
HALOCART_MUST_USE halocart_status halocart_start_exchange(int field_count,
                                                          halocart_field* const fields[],
                                                          int faces_only);
/// Lets MPI move the messages on; most move a large one only inside a call.
HALOCART_MUST_USE halocart_status halocart_poll_exchange(int field_count,
                                                         halocart_field* const fields[]);
/// Finishes the exchanges that these fields are part of.
HALOCART_MUST_USE halocart_status halocart_finish_exchange(int field_count,
                                                           halocart_field* const fields[]);

// Totals over the grid, with the same bits on every rank and for every split. A sum is exact, then
// rounded; one of integers wraps around at 64 bits. NaN propagates. Collective.

enum { HALOCART_SUM, HALOCART_MIN, HALOCART_MAX };
enum { HALOCART_ALL_COMPONENTS = -1 };

typedef struct halocart_total {
  double real;
  double imag;
  int64_t integer;  ///< of integers, which `real` has too, as nearly as it can
} halocart_total;

/// Over a field's values, without ghosts, and with one copy of each shared face. Each component's
/// sum is rounded by itself.
HALOCART_MUST_USE halocart_status halocart_field_reduce(const halocart_field* field, int operation,
                                                        int component, halocart_total* total);
/// Over any number of terms from each rank, of one of the fields' types, in host memory.
HALOCART_MUST_USE halocart_status halocart_grid_reduce(const halocart_grid* grid, int operation,
                                                       int type, int64_t count, const void* terms,
                                                       halocart_total* total);

// The Poisson solver, for div(beta grad u) - (sigma + shift) u = f; see docs/solver.md. Its fields
// have one component of doubles or floats. All is collective.

enum {
  HALOCART_X_LOWER,
  HALOCART_X_UPPER,
  HALOCART_Y_LOWER,
  HALOCART_Y_UPPER,
  HALOCART_Z_LOWER,
  HALOCART_Z_UPPER,
  HALOCART_ALL_WALLS
};

typedef struct halocart_solve_options {
  const halocart_field* beta;  ///< at the cell centres; 1 by default
  /// Instead of `beta`: on the faces along each axis. An axis of one periodic cell needs none.
  const halocart_field* face_beta[3];
  const halocart_field* sigma;
  double shift;
  double tolerance;  ///< relative; 1e-10 by default
  double absolute_tolerance;
  int max_iterations;  ///< 100 by default
  /// Whether to subtract a constant from `f` where the equation would have no solution.
  int remove_imbalance;
} halocart_solve_options;

typedef struct halocart_convergence {
  int iterations;
  double residual;
  double relative_residual;
  double imbalance;  ///< the constant that was subtracted from `f`
} halocart_convergence;

/// Its walls start with a gradient of 0.
HALOCART_MUST_USE halocart_status halocart_solver_create(const halocart_grid* grid,
                                                         halocart_solver** solver);
/// On the wall, `a` times u plus `b` times its outward gradient is `g`.
HALOCART_MUST_USE halocart_status halocart_solver_set_wall(halocart_solver* solver, int wall,
                                                           double a, double b, double g);
/// The same for one wall, with a `g` for each of this rank's cells beside it, x before y before z.
/// Those of a rank that does not touch the wall are not used.
HALOCART_MUST_USE halocart_status halocart_solver_set_wall_values(halocart_solver* solver, int wall,
                                                                  double a, double b, int64_t count,
                                                                  const double g[]);
/// `u` has the first guess and gets the solution, with its ghosts exchanged. After an error it is
/// as it was. `convergence` may be null.
HALOCART_MUST_USE halocart_status halocart_solver_solve(halocart_solver* solver,
                                                        const halocart_field* u,
                                                        const halocart_field* f,
                                                        const halocart_solve_options* options,
                                                        halocart_convergence* convergence);

// Probes. A point is three doubles. Its owners are the 1, 2, 4 or 8 ranks whose closed blocks
// contain it. Results are doubles: each point has the components of all fields together, and a
// complex value is two. `size` is the length of your array.

enum { HALOCART_LINEAR, HALOCART_NEAREST, HALOCART_CUBIC };

typedef struct halocart_probe_options {
  int interpolation;
  int outside_is_nan;  ///< else a point outside the domain is an error
} halocart_probe_options;

/// Every rank passes the same points, or the job is aborted. Collective.
HALOCART_MUST_USE halocart_status halocart_probes_create(const halocart_grid* grid,
                                                         int64_t point_count, const double points[],
                                                         const halocart_probe_options* options,
                                                         halocart_probes** probes);
/// Takes other points. Collective.
HALOCART_MUST_USE halocart_status halocart_probes_move_to(const halocart_probes* probes,
                                                          int64_t point_count,
                                                          const double points[]);

/// The ranks, ascending. Not collective.
HALOCART_MUST_USE halocart_status halocart_probes_owners(const halocart_probes* probes,
                                                         int64_t point, int* count, int ranks[8]);
/// The points that this rank owns, ascending. The list lasts until the probes move or are freed.
/// Not collective.
HALOCART_MUST_USE halocart_status halocart_probes_owned_indices(const halocart_probes* probes,
                                                                int64_t* count,
                                                                const int64_t** indices);

/// The values at all points, on every rank. It exchanges the ghosts that it needs. Collective.
HALOCART_MUST_USE halocart_status halocart_probes_sample(halocart_probes* probes, int field_count,
                                                         halocart_field* const fields[],
                                                         int64_t size, double values[]);
/// The same at the owned points only. Collective; it waits for neighbours only.
HALOCART_MUST_USE halocart_status halocart_probes_sample_owned(halocart_probes* probes,
                                                               int field_count,
                                                               halocart_field* const fields[],
                                                               int64_t size, double values[]);

/// `numbers` has this rank's own `width` numbers for each owned point, and gets the mean over that
/// point's owners, with the same bits on all of them. Any other `size` aborts the job.
/// Collective; it waits for neighbours only.
HALOCART_MUST_USE halocart_status halocart_probes_average(const halocart_probes* probes, int width,
                                                          int64_t size, double numbers[]);
/// As halocart_probes_average.
HALOCART_MUST_USE halocart_status halocart_probes_sum(const halocart_probes* probes, int width,
                                                      int64_t size, double numbers[]);
HALOCART_MUST_USE halocart_status halocart_probes_min(const halocart_probes* probes, int width,
                                                      int64_t size, double numbers[]);
HALOCART_MUST_USE halocart_status halocart_probes_max(const halocart_probes* probes, int width,
                                                      int64_t size, double numbers[]);

/// The transpose of sampling: adds weight times amount to the values around each point. Every rank
/// passes all amounts; if they differ, the first call fails and a later one aborts the job.
/// Collective; after the first call it waits for neighbours only.
HALOCART_MUST_USE halocart_status halocart_probes_inject(const halocart_probes* probes,
                                                         const halocart_field* field, int64_t size,
                                                         const double amounts[]);

/// The values at points that differ from rank to rank, anywhere in the domain. Collective.
HALOCART_MUST_USE halocart_status halocart_query(int field_count, halocart_field* const fields[],
                                                 int64_t point_count, const double points[],
                                                 const halocart_probe_options* options,
                                                 int64_t size, double values[]);

// Checkpoints: one HDF5 file, whatever the number of ranks. `data` may be null.

/// The file appears, or replaces an older one, only when it is whole and on disk. A state with more
/// NaN or infinite numbers than the older one does not replace it. The step, time and data must be
/// the same on all ranks. Collective.
HALOCART_MUST_USE halocart_status halocart_write_checkpoint(const char* path, int field_count,
                                                            halocart_field* const fields[],
                                                            int64_t step, double time,
                                                            const halocart_user_data* data);
/// Loads the fields by name, and exchanges the ghosts of wrapped ones. After an error they are as
/// they were. `step` and `time` may be null. Collective.
HALOCART_MUST_USE halocart_status halocart_read_checkpoint(const char* path, int field_count,
                                                           halocart_field* const fields[],
                                                           int64_t* step, double* time,
                                                           halocart_user_data* data);
/// The same from a file with other cells over the same domain; see halocart_field_resample.
HALOCART_MUST_USE halocart_status halocart_resample_checkpoint(const char* path, int field_count,
                                                               halocart_field* const fields[],
                                                               int64_t* step, double* time,
                                                               halocart_user_data* data);

/// What a checkpoint or snapshot holds beside its values.
typedef struct halocart_metadata {
  int64_t step;
  double time;
  halocart_grid_options grid;  ///< with the faces of every axis
  int field_count;
  const char* const* field_names;
  const halocart_field_options* field_options;  ///< the type, location and components
} halocart_metadata;

/// Not collective, and needs no MPI.
HALOCART_MUST_USE halocart_status halocart_read_metadata(const char* path,
                                                         halocart_metadata** metadata,
                                                         halocart_user_data* data);
void halocart_metadata_free(halocart_metadata* metadata);

// Snapshots: a series of files with an index for ParaView and VisIt; see docs/output.md.

typedef struct halocart_snapshot_options {
  int64_t stride[3];  ///< every n-th value along each axis; 1 by default
  int sliced[3];      ///< whether to keep only the layer that is nearest to `slice`
  double slice[3];
  int single_precision;
} halocart_snapshot_options;

/// Not collective.
HALOCART_MUST_USE halocart_status halocart_snapshots_create(
    const char* directory, const halocart_snapshot_options* options, halocart_snapshots** series);
/// Collective.
HALOCART_MUST_USE halocart_status halocart_snapshots_write(halocart_snapshots* series,
                                                           int field_count,
                                                           halocart_field* const fields[],
                                                           int64_t step, double time);

// Writing in the background. The two starting calls copy the values and return. The file gets its
// name when it is completed: by the two calls after them, by the grid's next read or write, when
// the grid and all that was made on it are freed, or by MPI_Finalize. A failure is the error of
// that call, or aborts the job in the last two cases. All is collective.

HALOCART_MUST_USE halocart_status halocart_start_checkpoint(const char* path, int field_count,
                                                            halocart_field* const fields[],
                                                            int64_t step, double time,
                                                            const halocart_user_data* data);
HALOCART_MUST_USE halocart_status halocart_snapshots_start(halocart_snapshots* series,
                                                           int field_count,
                                                           halocart_field* const fields[],
                                                           int64_t step, double time);
/// Completes the file if it has been written. `done` may be null, or tells that none is under way.
HALOCART_MUST_USE halocart_status halocart_poll_files(const halocart_grid* grid, int* done);
HALOCART_MUST_USE halocart_status halocart_wait_for_files(const halocart_grid* grid);

// Probe logs: HDF5 where the path ends in ".h5", and otherwise CSV. A log's rows are put on disk
// before each checkpoint of its grid, when it is freed, and by MPI_Finalize. All is collective.

typedef struct halocart_log_options {
  int64_t name_count;  ///< 0 for p0, p1 and so on, or the number of points
  const char* const* names;
  /// Whether a run may start a log anew that has rows, none of them from before its first step.
  int overwrite;
} halocart_log_options;

HALOCART_MUST_USE halocart_status halocart_log_create(
    const char* path, const halocart_probes* probes, int field_count,
    halocart_field* const fields[], const halocart_log_options* options, halocart_log** log);
/// Samples the fields and adds a row. The first call continues a file that is there, as a restart
/// needs: it keeps the rows before `step`, and drops the others.
HALOCART_MUST_USE halocart_status halocart_log_write(halocart_log* log, int64_t step, double time);

// Your own state in a checkpoint, by name. None of these is collective. One number is stored as a
// scalar. A `get` needs the count that was set; halocart_user_data_count gives it, or 0.

HALOCART_MUST_USE halocart_status halocart_user_data_create(halocart_user_data** data);
HALOCART_MUST_USE halocart_status halocart_user_data_count(const halocart_user_data* data,
                                                           const char* key, int64_t* count);
HALOCART_MUST_USE halocart_status halocart_user_data_set_integers(halocart_user_data* data,
                                                                  const char* key, int64_t count,
                                                                  const int64_t values[]);
HALOCART_MUST_USE halocart_status halocart_user_data_get_integers(const halocart_user_data* data,
                                                                  const char* key, int64_t count,
                                                                  int64_t values[]);
HALOCART_MUST_USE halocart_status halocart_user_data_set_reals(halocart_user_data* data,
                                                               const char* key, int64_t count,
                                                               const double values[]);
HALOCART_MUST_USE halocart_status halocart_user_data_get_reals(const halocart_user_data* data,
                                                               const char* key, int64_t count,
                                                               double values[]);
HALOCART_MUST_USE halocart_status halocart_user_data_set_text(halocart_user_data* data,
                                                              const char* key, const char* text);
/// The text lasts until the data changes.
HALOCART_MUST_USE halocart_status halocart_user_data_get_text(const halocart_user_data* data,
                                                              const char* key, const char** text);

// NOLINTEND(modernize-*,readability-identifier-naming,performance-enum-size)

#ifdef __cplusplus
}
#endif

#endif
