! A small MPI code with its own communicator, arrays and halo exchange: diffusion in a periodic box.
! The lines that end in "! +" give it probes and restartable checkpoints.
!
!   mpiexec -n 4 example-diffusion-fortran [last step]
program diffusion
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use halocart  ! +
  implicit none

  integer, parameter :: cells(3) = [24, 20, 16]
  real(real64), allocatable, target :: u(:, :, :)  ! + the target attribute
  type(MPI_Comm) :: cart
  integer :: dims(3), coords(3), first(3), last(3), n(3), rank, ranks, step, steps, i, j, k
  character(20) :: argument
  type(halocart_grid) :: grid  ! +
  type(halocart_field) :: field  ! +
  type(halocart_probes) :: probes  ! +
  real(real64) :: points(3, 2), values(2)  ! +
  logical :: saved  ! +

  call MPI_Init()
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  dims = 0
  call MPI_Dims_create(ranks, 3, dims)
  call MPI_Cart_create(MPI_COMM_WORLD, 3, dims, [.true., .true., .true.], .true., cart)
  call MPI_Comm_rank(cart, rank)
  call MPI_Cart_coords(cart, rank, 3, coords)
  first = cells*coords/dims + 1
  last = cells*(coords + 1)/dims
  n = last - first + 1

  steps = 20
  call get_command_argument(1, argument)
  if (argument /= "") read (argument, *) steps
  allocate (u(0:n(1) + 1, 0:n(2) + 1, 0:n(3) + 1), source=0.0_real64)
  do concurrent (i=1:n(1), j=1:n(2), k=1:n(3))
    u(i, j, k) = mod(first(1) + i + 2*(first(2) + j) + 3*(first(3) + k), 23)
  end do
  step = 0

  call halocart_create_grid(grid, cart, cells, first, last)  ! +
  call halocart_wrap(field, grid, "u", u)  ! +
  points(:, 1) = [0.5_real64, 0.5_real64, 0.5_real64]  ! +
  points(:, 2) = [0.1_real64, 0.2_real64, 0.3_real64]  ! +
  call halocart_create_probes(probes, grid, points)  ! +
  inquire (file="diffusion.h5", exist=saved)  ! +
  if (saved) call halocart_read_checkpoint("diffusion.h5", field, step=step)  ! +

  do while (step < steps)
    call exchange()
    u(1:n(1), 1:n(2), 1:n(3)) = 0.25_real64*shifted(0, 0, 0) + 0.125_real64* &
                                ((shifted(-1, 0, 0) + shifted(1, 0, 0)) + &
                                 (shifted(0, -1, 0) + shifted(0, 1, 0)) + &
                                 (shifted(0, 0, -1) + shifted(0, 0, 1)))
    step = step + 1
    call halocart_sample(probes, field, values)  ! +
    if (rank == 0) print "(i0, 2es25.16)", step, values  ! +
    if (mod(step, 10) == 0) call halocart_write_checkpoint("diffusion.h5", field, step=step)  ! +
  end do

  call halocart_free(probes)  ! +
  call halocart_free(field)  ! +
  call halocart_free(grid)  ! +
  call MPI_Finalize()

contains

  function shifted(di, dj, dk)
    integer, intent(in) :: di, dj, dk
    real(real64) :: shifted(n(1), n(2), n(3))
    shifted = u(1 + di:n(1) + di, 1 + dj:n(2) + dj, 1 + dk:n(3) + dk)
  end function

  subroutine exchange()
    u(0, :, :) = passed(u(n(1), :, :), 0, 1)
    u(n(1) + 1, :, :) = passed(u(1, :, :), 0, -1)
    u(:, 0, :) = passed(u(:, n(2), :), 1, 1)
    u(:, n(2) + 1, :) = passed(u(:, 1, :), 1, -1)
    u(:, :, 0) = passed(u(:, :, n(3)), 2, 1)
    u(:, :, n(3) + 1) = passed(u(:, :, 1), 2, -1)
  end subroutine

  !> Sends a plane to one neighbour, and returns that of the opposite one.
  function passed(plane, axis, direction)
    real(real64), intent(in) :: plane(:, :)
    integer, intent(in) :: axis, direction
    real(real64) :: passed(size(plane, 1), size(plane, 2))
    integer :: source, destination
    passed = plane
    call MPI_Cart_shift(cart, axis, direction, source, destination)
    call MPI_Sendrecv_replace(passed, size(plane), MPI_DOUBLE_PRECISION, destination, 0, source, 0, &
                              cart, MPI_STATUS_IGNORE)
  end function
end program
