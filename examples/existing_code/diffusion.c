// A small MPI code with its own communicator, arrays and halo exchange: diffusion in a periodic
// box. The lines that end in "// +" give it probes and restartable checkpoints.
//
//   mpiexec -n 4 example-diffusion-c [last step]

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>  // +

#include <halocart/halocart.h>  // +

static const int cells[3] = {24, 20, 16};
static int n[3];  // this rank's cells, which have one layer of ghosts
static MPI_Comm cart;

static int at(int i, int j, int k) { return i + (n[0] + 2) * (j + (n[1] + 2) * k); }

static void exchange(double* u) {
  const int sizes[3] = {n[0] + 2, n[1] + 2, n[2] + 2};
  const int strides[3] = {at(1, 0, 0), at(0, 1, 0), at(0, 0, 1)};
  for (int axis = 0; axis < 3; ++axis) {
    int extents[3] = {sizes[0], sizes[1], sizes[2]};
    extents[axis] = 1;
    MPI_Datatype plane;
    MPI_Type_create_subarray(3, sizes, extents, (int[3]){0}, MPI_ORDER_FORTRAN, MPI_DOUBLE, &plane);
    MPI_Type_commit(&plane);
    int below = 0;
    int above = 0;
    MPI_Cart_shift(cart, axis, 1, &below, &above);
    const int last = n[axis] * strides[axis];
    MPI_Sendrecv(u + last, 1, plane, above, 0, u, 1, plane, below, 0, cart, MPI_STATUS_IGNORE);
    MPI_Sendrecv(u + strides[axis], 1, plane, below, 0, u + last + strides[axis], 1, plane, above,
                 0, cart, MPI_STATUS_IGNORE);
    MPI_Type_free(&plane);
  }
}

static void diffuse(const double* u, double* next) {
  for (int k = 1; k <= n[2]; ++k) {
    for (int j = 1; j <= n[1]; ++j) {
      for (int i = 1; i <= n[0]; ++i) {
        next[at(i, j, k)] =
            0.25 * u[at(i, j, k)] + 0.125 * ((u[at(i - 1, j, k)] + u[at(i + 1, j, k)]) +
                                             (u[at(i, j - 1, k)] + u[at(i, j + 1, k)]) +
                                             (u[at(i, j, k - 1)] + u[at(i, j, k + 1)]));
      }
    }
  }
}

static void check(halocart_status status) {                                // +
  if (status != HALOCART_OK) fprintf(stderr, "%s\n", halocart_message());  // +
  if (status != HALOCART_OK) MPI_Abort(cart, 1);                           // +
}  // +

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  int dims[3] = {0};
  int coords[3];
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Dims_create(ranks, 3, dims);
  MPI_Cart_create(MPI_COMM_WORLD, 3, dims, (int[3]){1, 1, 1}, 1, &cart);
  MPI_Comm_rank(cart, &rank);
  MPI_Cart_coords(cart, rank, 3, coords);
  int64_t first[3];
  for (int axis = 0; axis < 3; ++axis) {
    first[axis] = cells[axis] * coords[axis] / dims[axis];
    n[axis] = cells[axis] * (coords[axis] + 1) / dims[axis] - (int)first[axis];
  }

  const int64_t steps = argc > 1 ? strtol(argv[1], NULL, 10) : 20;
  double* u = calloc(at(0, 0, n[2] + 2), sizeof(double));
  double* next = calloc(at(0, 0, n[2] + 2), sizeof(double));
  for (int k = 1; k <= n[2]; ++k) {
    for (int j = 1; j <= n[1]; ++j) {
      for (int i = 1; i <= n[0]; ++i)
        u[at(i, j, k)] =
            (double)((first[0] + i + 2 * (first[1] + j) + 3 * (first[2] + k) + 6) % 23);
    }
  }
  int64_t step = 0;

  halocart_grid* grid = NULL;                                                            // +
  halocart_field* field = NULL;                                                          // +
  halocart_probes* probes = NULL;                                                        // +
  const halocart_grid_options box = {.cells = {24, 20, 16}, .periodic = {1, 1, 1}};      // +
  const halocart_field_options ghosts = {.halo = {1, 1, 1}};                             // +
  const double points[] = {0.5, 0.5, 0.5, 0.1, 0.2, 0.3};                                // +
  check(halocart_grid_adopt(cart, &box, first, (int64_t[3]){n[0], n[1], n[2]}, &grid));  // +
  check(halocart_field_wrap(grid, "u", u, &ghosts, &field));                             // +
  check(halocart_probes_create(grid, 2, points, NULL, &probes));                         // +
  if (access("diffusion.h5", F_OK) == 0)                                                 // +
    check(halocart_read_checkpoint("diffusion.h5", 1, &field, &step, NULL, NULL));       // +

  while (step < steps) {
    exchange(u);
    diffuse(u, next);
    double* const old = u;
    u = next;
    next = old;
    ++step;
    double values[2];                                                              // +
    check(halocart_field_rebind(field, u));                                        // +
    check(halocart_probes_sample(probes, 1, &field, 2, values));                   // +
    if (rank == 0) printf("%d %.17g %.17g\n", (int)step, values[0], values[1]);    // +
    if (step % 10 == 0)                                                            // +
      check(halocart_write_checkpoint("diffusion.h5", 1, &field, step, 0, NULL));  // +
  }

  halocart_probes_free(probes);  // +
  halocart_field_free(field);    // +
  halocart_grid_free(grid);      // +
  free(u);
  free(next);
  MPI_Finalize();
}
