! Charges that drift in their own electric field and diffuse, in a periodic box. A code like this has
! three parallel parts: a halo exchange, global sums and a Poisson solver. Each is one call of
! halocart here, and the run has the same bits on any number of ranks. With the argument "own" it uses
! the code that those calls replace, whose results change with the ranks.
!
!   mpiexec -n 6 example-charges [own]
program charges
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use halocart
  implicit none

  integer, parameter :: cells(3) = [24, 24, 24], steps = 10
  real(real64), parameter :: h = 1.0_real64/cells(1), dt = 0.1_real64*h**2
  real(real64), allocatable, target :: density(:, :, :), potential(:, :, :), source(:, :, :)
  real(real64) :: charge, energy
  type(MPI_Comm) :: cart
  integer :: dims(3), coords(3), first(3), last(3), nx, ny, nz, rank, ranks, step, i, j, k
  character(3) :: argument
  logical :: own
  type(halocart_grid) :: grid
  type(halocart_field) :: density_field, potential_field, source_field
  type(halocart_solver) :: solver

  call MPI_Init()
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  dims = 0
  call MPI_Dims_create(ranks, 3, dims)
  call MPI_Cart_create(MPI_COMM_WORLD, 3, dims, [.true., .true., .true.], .true., cart)
  call MPI_Comm_rank(cart, rank)
  call MPI_Cart_coords(cart, rank, 3, coords)
  first = cells*coords/dims + 1
  last = cells*(coords + 1)/dims
  nx = last(1) - first(1) + 1
  ny = last(2) - first(2) + 1
  nz = last(3) - first(3) + 1
  call get_command_argument(1, argument)
  own = argument == "own"

  allocate (density(0:nx + 1, 0:ny + 1, 0:nz + 1), potential(0:nx + 1, 0:ny + 1, 0:nz + 1), &
            source(nx, ny, nz), source=0.0_real64)
  do concurrent (i=1:nx, j=1:ny, k=1:nz)
    density(i, j, k) = 100/(1 + 0.1_real64*sum((first + [i, j, k] - [10, 13, 15])**2))
  end do

  call halocart_create_grid(grid, cart, cells, first, last)
  call halocart_wrap(density_field, grid, "density", density)
  call halocart_wrap(potential_field, grid, "potential", potential)
  call halocart_wrap(source_field, grid, "source", source)
  call halocart_create_solver(solver, grid)

  do step = 1, steps
    charge = global_sum(density(1:nx, 1:ny, 1:nz))
    source(:, :, :) = charge/product(cells) - density(1:nx, 1:ny, 1:nz)
    if (own) then
      call own_solve(potential, source)
      call own_exchange(density)
    else
      call halocart_solve(solver, potential_field, source_field)
      call halocart_exchange_halos(density_field, faces_only=.true.)
    end if
    energy = -global_sum(source*potential(1:nx, 1:ny, 1:nz))/2
    if (rank == 0) print "(i2, 2es25.16)", step, charge*h**3, energy*h**3
    density(1:nx, 1:ny, 1:nz) = density(1:nx, 1:ny, 1:nz) + dt*( &
                                inflow(-1, 0, 0) + inflow(1, 0, 0) + inflow(0, -1, 0) + &
                                inflow(0, 1, 0) + inflow(0, 0, -1) + inflow(0, 0, 1))
  end do
  call halocart_write_checkpoint("charges.h5", [density_field, potential_field], step=steps)
  call MPI_Finalize()

contains

  function shifted(u, di, dj, dk)
    real(real64), intent(in) :: u(0:, 0:, 0:)
    integer, intent(in) :: di, dj, dk
    real(real64) :: shifted(nx, ny, nz)
    shifted = u(1 + di:nx + di, 1 + dj:ny + dj, 1 + dk:nz + dk)
  end function

  !> The rate at which charge comes into each cell from one of its neighbours.
  function inflow(di, dj, dk)
    integer, intent(in) :: di, dj, dk
    real(real64), dimension(nx, ny, nz) :: inflow, here, there
    here = shifted(density, 0, 0, 0)
    there = shifted(density, di, dj, dk)
    inflow = (there - here + (there + here)/2* &
              (shifted(potential, di, dj, dk) - shifted(potential, 0, 0, 0)))/h**2
  end function

  real(real64) function global_sum(terms) result(total)
    real(real64), intent(in) :: terms(:, :, :)
    if (own) then
      total = sum(terms)
      call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, cart)
    else
      call halocart_sum(grid, terms, total)
    end if
  end function

  ! With halocart, the code needs nothing below this line.

  !> Conjugate gradients.
  subroutine own_solve(u, f)
    real(real64), intent(inout) :: u(0:, 0:, 0:)
    real(real64), intent(in) :: f(:, :, :)
    real(real64) :: p(0:nx + 1, 0:ny + 1, 0:nz + 1), r(nx, ny, nz), ap(nx, ny, nz)
    real(real64) :: squares, before, goal, length
    u = 0
    p = 0
    r = f
    squares = global_sum(r**2)
    before = squares
    goal = 1e-20_real64*squares
    do while (squares > goal)
      p(1:nx, 1:ny, 1:nz) = r + squares/before*p(1:nx, 1:ny, 1:nz)
      call own_exchange(p)
      ap = (shifted(p, -1, 0, 0) + shifted(p, 1, 0, 0) + shifted(p, 0, -1, 0) + shifted(p, 0, 1, 0) + &
            shifted(p, 0, 0, -1) + shifted(p, 0, 0, 1) - 6*shifted(p, 0, 0, 0))/h**2
      length = squares/global_sum(p(1:nx, 1:ny, 1:nz)*ap)
      u = u + length*p
      r = r - length*ap
      before = squares
      squares = global_sum(r**2)
    end do
  end subroutine

  subroutine own_exchange(u)
    real(real64), intent(inout) :: u(0:, 0:, 0:)
    u(0, :, :) = passed(u(nx, :, :), 0, 1)
    u(nx + 1, :, :) = passed(u(1, :, :), 0, -1)
    u(:, 0, :) = passed(u(:, ny, :), 1, 1)
    u(:, ny + 1, :) = passed(u(:, 1, :), 1, -1)
    u(:, :, 0) = passed(u(:, :, nz), 2, 1)
    u(:, :, nz + 1) = passed(u(:, :, 1), 2, -1)
  end subroutine

  !> Sends a plane to one neighbour, and returns that of the opposite one.
  function passed(plane, axis, direction)
    real(real64), intent(in) :: plane(:, :)
    integer, intent(in) :: axis, direction
    real(real64) :: passed(size(plane, 1), size(plane, 2))
    integer :: from, to
    passed = plane
    call MPI_Cart_shift(cart, axis, direction, from, to)
    call MPI_Sendrecv_replace(passed, size(plane), MPI_DOUBLE_PRECISION, to, 0, from, 0, cart, &
                              MPI_STATUS_IGNORE)
  end function
end program
