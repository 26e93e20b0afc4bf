! Probes, checkpoints and mistakes; then the tests of the other files.
program fortran_test
  use checking
  use arrays_test
  use files_test
  use solver_test
  implicit none

  ! The owners' ranks are 0; 0 1; 1 2 4 5; those and 7 8 10 11; 0 1 3 4 6 7 9 10.
  real(real64), parameter :: mean_ranks(5) = [0.0, 0.5, 3.0, 6.0, 5.0]
  integer :: place(3)
  character(20) :: mode

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, me)
  place = [mod(me, 3), mod(me/3, 2), me/6]
  first = [cuts(place(1)), 4*place(2), 3*place(3)] + 1
  last = [cuts(place(1) + 1), first(2) + 3, first(3) + 2]
  call get_command_argument(1, mode)
  if (mode == "overlap" .and. me == 4) last(1) = 71
  call halocart_create_grid(grid, MPI_COMM_WORLD, cells, first, last, upper=real(cells, real64), &
                            periodic=[.false., .true., .false.])
  call halocart_create_probes(probes, grid, points)

  call test_owners()
  call test_shared_nodes()
  call test_halos()
  call test_checkpoint()
  call test_plane()
  call test_mistakes()
  call test_mistakes_of_one_rank()
  call test_periods()
  call test_arrays()
  call test_solver()
  call test_files()

  call halocart_free(grid)
  call halocart_free(probes)
  call MPI_Allreduce(MPI_IN_PLACE, failures, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  if (me == 0) print "(i0, a, i0, a)", checks, " checks, ", failures, " failures"
  call MPI_Finalize()

contains

  subroutine test_owners()
    integer, allocatable :: mine(:)
    real(real32), allocatable :: pairs(:, :)
    real(real64), allocatable :: values(:)
    integer :: n
    call check(all([(size(halocart_owners(probes, n)), n=1, 5)] == [1, 2, 4, 8, 8]), "owner counts")
    call check(all(halocart_owners(probes, 3) == [1, 2, 4, 5]), "owners")
    allocate (mine, source=halocart_owned_indices(probes))
    call check(count([(any(halocart_owners(probes, n) == me), n=1, 5)]) == size(mine), "owned")
    allocate (values(size(mine)), source=real(me, real64))
    call halocart_average(probes, values)
    call check(same(values, mean_ranks(mine)), "average")
    allocate (pairs(2, size(mine)))
    pairs(1, :) = 1
    pairs(2, :) = real(me)
    call halocart_sum(probes, pairs)
    call check(same(real(pairs(2, :)/pairs(1, :), real64), mean_ranks(mine)), "sums of pairs")
    pairs(2, :) = real(me)
    call halocart_max(probes, pairs(2, :))
    call check(all(nint(pairs(2, :)) == [(maxval(halocart_owners(probes, mine(n))), n=1, size(mine))]), &
               "maximum, in a section")
    values(:) = me
    call halocart_min(probes, values)
    call check(all(nint(values) == [(minval(halocart_owners(probes, mine(n))), n=1, size(mine))]), &
               "minimum")
  end subroutine

  subroutine test_shared_nodes()
    real(real32), allocatable, target :: u(:, :, :)
    type(halocart_field) :: field
    real(real64) :: values(5)
    allocate (u(first(1) - 1:last(1), first(2) - 1:last(2), first(3) - 1:last(3)), source=real(me))
    call halocart_wrap(field, grid, "nodes", u, location=halocart_node, shared_faces=.true.)
    call halocart_sample(probes, field, values)
    call check(same(values, mean_ranks), "each owner's own copy")
    values = -1
    call halocart_sample_owned(probes, field, values)
    associate (mine => halocart_owned_indices(probes))
      call check(same(values(:size(mine)), mean_ranks(mine)), "on every owner")
    end associate
    call halocart_query(field, points(:, 5:1:-1), values)
    call check(same(values, mean_ranks(5:1:-1)), "query")
    call halocart_free(field)
  end subroutine

  subroutine test_halos()
    ! The component is first, and there is one more ghost above than below.
    real(real64), allocatable, target :: q(:, :, :, :), other(:, :, :, :)
    type(halocart_field) :: fields(2)
    real(real64) :: values(4, 5)
    logical :: right
    integer :: i, j, k
    allocate (q(3, first(1) - 2:last(1) + 3, first(2) - 2:last(2) + 3, first(3) - 2:last(3) + 3), &
              source=-1.0_real64)
    do concurrent (i=first(1):last(1), j=first(2):last(2), k=first(3):last(3))
      q(:, i, j, k) = label(i, j, k)*[1, 2, 3]
    end do
    allocate (other, source=q)
    call halocart_wrap(fields(1), grid, "q", other, first=first, components_first=.true.)
    call halocart_rebind(fields(1), q)
    call halocart_wrap(fields(2), grid, "second", other(2, :, :, :), first=3, ghosts=[1, 1, 1])
    call halocart_exchange_halos([fields(1), fields(2)])
    right = .true.
    do concurrent (i=first(1) - 2:last(1) + 3, j=first(2) - 2:last(2) + 3, k=first(3) - 2:last(3) + 3)
      if (abs(q(3, i, j, k) - merge(-1.0_real64, 3*label(i, j, k), &
                                    i < 1 .or. i > 100 .or. k < 1 .or. k > 6)) > 0) right = .false.
    end do
    call check(right, "ghosts")
    call check(all(other(2, :, last(2) + 2, :) < 0) .and. all(other(1, :, last(2) + 1, :) < 0), "no more")
    call halocart_sample(probes, fields, values)
    call check(same(values(:, 1), 16510.5_real64*[1, 2, 3, 2]), "several fields")
    call halocart_free(fields(1))
    call halocart_free(fields(2))
  end subroutine

  subroutine test_checkpoint()
    real(real64), allocatable, target :: u(:, :, :), v(:, :, :)
    type(halocart_grid) :: even
    type(halocart_field) :: field
    type(halocart_user_data) :: data, loaded
    integer :: from(3), to(3), i, j, k, seeds(2), step
    real(real32) :: time, dt
    character(8) :: title
    allocate (u(0:last(1) - first(1) + 2, 0:5, 0:4), source=0.0_real64)
    do concurrent (i=first(1):last(1), j=first(2):last(2), k=first(3):last(3))
      u(i - first(1) + 1, j - first(2) + 1, k - first(3) + 1) = label(i, j, k)
    end do
    call halocart_wrap(field, grid, "u   ", u)
    call halocart_set(data, "seeds", [4, 5])
    call halocart_set(data, "dt", 0.5_real64)
    call halocart_set(data, "title", "a run ")
    call halocart_write_checkpoint("state.h5  ", field, step=12_int64, time=0.75_real64, data=data)
    call halocart_read_checkpoint("state.h5", field)
    call check(abs(u(1, 0, 1) - label(first(1), first(2) - 1, first(3))) <= 0, "ghosts after a read")
    call halocart_free(field)

    call halocart_create_grid(even, MPI_COMM_WORLD%MPI_VAL, cells, periodic=[.false., .true., .false.], &
                              x=[(real(i, real64), i=0, 100)], upper=[1.0_real64, 8.0_real64, 6.0_real64], &
                              ranks=[4, 1, 3])
    call halocart_create_field(field, even, "u")
    step = 0
    time = 0
    call halocart_read_checkpoint("state.h5", [field], step=step, time=time, data=loaded)
    call halocart_block(field, from, to)
    allocate (v(from(1):to(1), from(2):to(2), from(3):to(3)), source=0.0_real64)
    call halocart_copy_to(field, v)
    call check(same(reshape(v, [size(v)]), [(((label(i, j, k), i=from(1), to(1)), j=from(2), to(2)), &
                                             k=from(3), to(3))]), "another split")
    call halocart_get(loaded, "seeds", seeds)
    call halocart_get(loaded, "dt", dt)
    call halocart_get(loaded, "title", title)
    call check(step == 12 .and. nint(4*time) == 3 .and. all(seeds == [4, 5]) .and. nint(2*dt) == 1 &
               .and. title == "a run", "metadata")
    call check(halocart_count(loaded, "none") + 10*halocart_count(loaded, "seeds") == 20, "counts")
    call halocart_free(data)
    call halocart_free(loaded)
    call halocart_free(field)
    call halocart_free(even)
  end subroutine

  subroutine test_plane()
    real(real32), allocatable, target :: u(:, :), q(:, :, :)
    type(halocart_grid) :: plane
    type(halocart_field) :: field
    type(halocart_probes) :: source
    integer :: from(2), to(2), n
    real(real32) :: value, three(3)
    call halocart_create_grid(plane, MPI_COMM_WORLD, [12, 8], ranks=[6, 2])
    call halocart_block(plane, from, to)
    allocate (u(from(1):to(1) + 1, from(2):to(2) + 1), source=1.0)
    call halocart_wrap(field, plane, "u", u, location=halocart_node, shared_faces=.true.)
    call halocart_create_probes(source, plane, points(:2, :0))
    call halocart_move_probes(source, reshape([0.5_real64, 0.5_real64], [2, 1]))
    call halocart_inject(source, field, 2.0)
    call halocart_sample(source, field, value)
    call check(nint(100*value) == 300, "a source in all four copies of a node")
    call halocart_free(field)

    ! The third dimension holds components, and there are no ghosts at the walls.
    allocate (q(max(from(1) - 1, 1):min(to(1) + 1, 12), max(from(2) - 1, 1):min(to(2) + 1, 8), 3), &
              source=0.0)
    do n = 1, 3
      q(from(1):to(1), from(2):to(2), n) = real(n)
    end do
    call halocart_wrap(field, plane, "q", q, first=from)
    call halocart_sample(source, field, three)
    call halocart_exchange_halos(field)
    call check(all(nint(three) == [1, 2, 3]) .and. all(nint(q(:, :, 3)) == 3), "components in a plane")
    call halocart_free(source)
    call halocart_free(field)
    call halocart_free(plane)
  end subroutine

  subroutine test_mistakes()
    type :: state
      real(real64) :: density = 1, pressure = 2
    end type
    type(state), allocatable, target :: states(:, :, :)
    real(real64), allocatable, target :: u(:, :, :), v(:, :, :)
    real(real64) :: values(5)
    type(halocart_grid) :: other
    type(halocart_field) :: field
    real(real32) :: wrong_kind(1)
    integer :: stat
    call halocart_create_grid(other, MPI_COMM_WORLD, cells, first, last - [merge(1, 0, place(1) == 0), 0, 0], &
                              stat=stat)
    call expect(stat, "no rank gives the cells (20:20, 1:4, 1:3), which lie beside those of rank 0 and rank 1")
    call halocart_create_grid(other, MPI_COMM_WORLD, cells, x=[0.0_real64], stat=stat)
    call expect(stat, "x needs one coordinate more")
    call halocart_exchange_halos(field, stat)
    call expect(stat, "never made")
    call halocart_wrap(field, grid, "u", u, stat=stat)
    call expect(stat, "not allocated")
    allocate (u(first(1):last(1), 4, merge(4, 3, me == 7)), source=0.0_real64)
    call halocart_wrap(field, grid, "u", u, stat=stat)
    call expect(stat, "on rank 7, the array (21:70, 1:4, 1:4) of field 'u' has an odd number of ghosts along z")
    call halocart_wrap(field, grid, "u", u(:, :, :3), ghosts=1, stat=stat)
    call expect(stat, "is too small along x")
    call halocart_wrap(field, grid, "u", u(:, :, :3))
    call halocart_sample(probes, field, wrong_kind, stat)
    call expect(stat, "need a halo of 1")
    call halocart_sample(probes, field, u(:, :, 1), stat)
    call expect(stat, "the values need the shape (1, points)")
    call halocart_move_probes(probes, points(:2, :3), stat)
    call expect(stat, "points need the shape (3, n)")
    call halocart_copy_from(field, reshape(u(:, :, :3), [3, 4, size(u, 1)]), stat)
    call expect(stat, "needs an array of the shape (20, 4, 3, 1)")
    call halocart_copy_from(field, wrong_kind, stat)
    call expect(stat, "different kinds")
    call halocart_rebind(field, u(:, :2, :), stat)
    call expect(stat, "same kind, shape and strides")
    call halocart_read_checkpoint("none.h5", field, stat=stat)
    call expect(stat, "none.h5")
    call halocart_free(field)
    allocate (v(first(1):last(1), 4, merge(4, 3, me == 1)), source=0.0_real64)
    call halocart_wrap(field, grid, "u", v, first=[first(1), 1, 1], stat=stat)
    call expect(stat, "have 0 to 1 layers of ghosts above their blocks along z")

    ! Either it is refused, or the right component is read.
    allocate (states(0:size(u, 1) + 1, 0:5, 0:4))
    call halocart_wrap(field, grid, "p", states%pressure, stat=stat)
    values = 2
    if (stat == halocart_ok) call halocart_sample(probes, field, values)
    call check(all(abs(values - 2) < 1e-12_real64), "a component of a derived type")
    call halocart_free(field)
  end subroutine

  subroutine test_mistakes_of_one_rank()
    real(real64), allocatable, target :: u(:, :, :)
    real(real64), allocatable :: mine(:)
    real(real64) :: values(2, 5), amounts(5)
    type(halocart_grid) :: other
    type(halocart_field) :: field
    type(halocart_probes) :: more
    integer :: stat, n, extra
    n = last(1) - first(1) + 1
    extra = merge(1, 0, me == 5)
    amounts = 1
    allocate (u(-1:n, 0:5, 0:4), source=0.0_real64)
    call halocart_wrap(field, grid, "u", u, stat=stat)
    call expect(stat, "could hold its first value along x at index 1 or at 0")
    call halocart_wrap(field, grid, "u", u, first=cells(:3 - extra), stat=stat)
    call expect(stat, "first needs one number")
    call halocart_wrap(field, grid, "u", u, first=[0, 1, 1])
    call halocart_create_grid(other, MPI_COMM_WORLD, cells, first(:3 - extra), last, stat=stat)
    call expect(stat, "first needs as many entries")
    call halocart_create_probes(more, grid, points(:3 - extra, :), stat=stat)
    call expect(stat, "points need the shape")
    call halocart_move_probes(probes, points(:3 - extra, :), stat)
    call expect(stat, "points need the shape")
    call halocart_sample(probes, field, values(:1 + extra, :), stat)
    call expect(stat, "need the shape (1, points)")
    call halocart_sample(probes, field, values(1, :5 - extra), stat)
    call expect(stat, "has room for only 4")
    call halocart_query(field, points, values(:1 + extra, :), stat=stat)
    call expect(stat, "need the shape (1, points)")
    call halocart_inject(probes, field, amounts(:5 - extra), stat)
    call expect(stat, "must pass all amounts")
    allocate (mine(size(halocart_owned_indices(probes)) + extra), source=0.0_real64)
    call halocart_average(probes, mine, stat)
    call expect(stat, "the values need the shape")
    call halocart_free(field)
  end subroutine

  subroutine test_periods()
    real(real64), allocatable, target :: u(:, :, :)
    type(MPI_Comm) :: cart
    type(halocart_grid) :: ring
    type(halocart_field) :: field
    integer :: at(3), stat
    call MPI_Cart_create(MPI_COMM_WORLD, 3, [2, 3, 2], [.true., .false., .false.], .false., cart)
    call MPI_Cart_coords(cart, me, 3, at)
    call halocart_create_grid(ring, cart, [4, 6, 4], 2*at + 1, 2*at + 2)
    allocate (u(0:3, 0:3, 0:3), source=0.0_real64)
    u(1:2, 1:2, 1:2) = 1
    call halocart_wrap(field, ring, "u", u)
    call halocart_exchange_halos(field)
    call check(all(u(:, 1:2, 1:2) > 0) .and. (u(1, 1, 0) > 0 .eqv. at(3) > 0), "the communicator's periods")
    call halocart_free(field)
    call halocart_free(ring)
    call halocart_create_grid(ring, cart, [4, 6, 4], 2*at(3:1:-1) + 1, 2*at(3:1:-1) + 2, stat=stat)
    call expect(stat, "cannot be matched to the axes")
    call halocart_create_grid(ring, cart, [12, 12], stat=stat)
    call expect(stat, "say which of those are periodic")
    call MPI_Comm_free(cart)
  end subroutine
end program
