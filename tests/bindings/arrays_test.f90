! Types of value, layouts, exchanges in halves, totals and copies.
module arrays_test
  use checking
  implicit none
  private
  public :: test_arrays

  ! With one layer of ghosts: each element's label, and whether an exchange gives it that.
  real(real64), allocatable :: labels(:, :, :)
  logical, allocatable :: inside(:, :, :), filled(:, :, :), across_faces(:, :, :)
  integer :: lo(3), hi(3)

contains

  subroutine test_arrays()
    integer :: i, j, k, beyond
    lo = first - 1
    hi = last + 1
    allocate (labels(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3)))
    allocate (inside(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3)))
    allocate (filled, across_faces, mold=inside)
    do k = lo(3), hi(3)
      do j = lo(2), hi(2)
        do i = lo(1), hi(1)
          beyond = count([i, j, k] < first .or. [i, j, k] > last)
          labels(i, j, k) = label(i, j, k)
          inside(i, j, k) = beyond == 0
          filled(i, j, k) = i >= 1 .and. i <= 100 .and. k >= 1 .and. k <= 6
          across_faces(i, j, k) = filled(i, j, k) .and. beyond <= 1
        end do
      end do
    end do
    call test_types()
    call test_two_component_dimensions()
    call test_sections()
    call test_halves()
    call test_shared_faces()
    call test_flat_shared_face()
    call test_totals()
    call test_gather()
  end subroutine

  !> The labels where a mask holds, and elsewhere -1.
  function marked(mask)
    logical, intent(in) :: mask(:, :, :)
    real(real64) :: marked(size(mask, 1), size(mask, 2), size(mask, 3))
    marked = merge(labels, -1.0_real64, mask)
  end function

  logical function holds(u, mask)
    real(real64), intent(in) :: u(:, :, :)
    logical, intent(in) :: mask(:, :, :)
    holds = all(abs(u - marked(mask)) <= 0)
  end function

  subroutine test_types()
    ! The complex array lies 8 bytes past a multiple of 16.
    type :: packed
      real(real64) :: before
      complex(real64) :: psi(52, 6, 5)
    end type
    type(packed), allocatable, target :: wave
    integer(int8), allocatable, target :: small(:, :, :)
    integer(int32), allocatable, target :: usual(:, :, :)
    integer(int64), allocatable, target :: large(:, :, :)
    logical, allocatable, target :: odd(:, :, :)
    logical(c_bool), allocatable, target :: even(:, :, :)
    complex(real32), allocatable, target :: z(:, :, :)
    complex(real64), pointer :: psi(:, :, :)
    type(halocart_field) :: fields(7), own
    complex(real64) :: values(2, 5), total
    real(real64) :: reals(5)
    integer :: n, stat
    allocate (wave)
    psi => wave%psi(:size(labels, 1), :, :)
    allocate (usual, source=nint(marked(inside)))
    allocate (small, source=int(mod(usual, 100), int8))
    allocate (large, source=usual*2_int64**40)
    allocate (odd, source=mod(usual, 2) == 1)
    allocate (even, source=logical(mod(usual, 2) == 0, c_bool))
    allocate (z, source=cmplx(usual, -usual, real32))
    psi = 2*z
    call halocart_wrap(fields(1), grid, "small", small)
    call halocart_wrap(fields(2), grid, "usual", usual)
    call halocart_wrap(fields(3), grid, "large", large)
    call halocart_wrap(fields(4), grid, "odd", odd)
    call halocart_wrap(fields(5), grid, "even", even)
    call halocart_wrap(fields(6), grid, "z", z)
    call halocart_wrap(fields(7), grid, "psi", psi)
    call halocart_sample(probes, fields(6:7), values)
    call check(all(abs(values(:, 1) - [1, 2]*16510.5_real64*(1, -1)) <= 0), "complex samples")
    call halocart_copy_from(fields(7), pack(psi, inside))
    call halocart_exchange_halos(fields)
    call check_all("ghosts of all types")
    call halocart_write_checkpoint("types.h5", fields)
    where (filled)
      small = 0
      usual = 0
      large = 0
      odd = .false.
      even = .false.
      z = 0
      psi = 0
    end where
    call halocart_read_checkpoint("types.h5", fields)
    call check_all("all types from a checkpoint")

    call halocart_sum(fields(4), n)
    call check(n == 2400, "the sum of a mask is its count")
    call halocart_sum(fields(7), total)
    call check(abs(total - 2*4800*38550.5_real64*(1, -1)) <= 0, "a complex sum")
    call halocart_inject(probes, fields(7), [(0.0, 8.0), ((0.0, 0.0), n=2, 5)])
    call halocart_query(fields(7), points(:, :1), total)
    call check(abs(total - 33021*(1, -1) - (0, 1)) <= 0, "a complex source")
    call halocart_sample(probes, fields(2), values(1, :), stat)
    call expect(stat, "the values are complex, but field 'usual' is not")
    call halocart_inject(probes, fields(2), reals*0, stat)
    call expect(stat, "holds integers")
    call halocart_max(fields(6), total, stat=stat)
    call expect(stat, "no minimum or maximum")

    call halocart_create_field(own, grid, "large", mold=0_int64)
    call halocart_read_checkpoint("types.h5", own)
    call halocart_max(own, reals(1))
    call check(abs(reals(1) - 67100*2.0_real64**40) <= 0, "a field of a mold's type")
    call halocart_max(own, n, stat=stat)
    call expect(stat, "the total needs an int64")
    call halocart_free(own)
    do n = 1, size(fields)
      call halocart_free(fields(n))
    end do
  contains
    subroutine check_all(what)
      character(*), intent(in) :: what
      call check(holds(real(usual, real64), filled) .and. all(small == mod(usual, 100)) .and. &
                 all(large == usual*2_int64**40) .and. all(odd .eqv. mod(usual, 2) == 1) .and. &
                 all(logical(even) .eqv. mod(usual, 2) == 0) .and. &
                 all(abs(z - cmplx(usual, -usual, real32)) <= 0) .and. all(abs(psi - 2*z) <= 0), what)
    end subroutine
  end subroutine

  subroutine test_two_component_dimensions()
    real(real64), allocatable, target :: f(:, :, :, :, :), g(:, :, :, :, :)
    real(real64), allocatable :: plain(:, :, :, :, :)
    type(halocart_field) :: fields(2), other
    real(real64) :: values(2, 3, 5), both(12, 5), peak
    integer :: a, b, n, stat
    allocate (f(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3), 2, 3), g(2, 3, lo(1):hi(1), lo(2):hi(2), lo(3):hi(3)))
    do b = 1, 3
      do a = 1, 2
        f(:, :, :, a, b) = (a + 2*b - 2)*marked(inside)
        g(a, b, :, :, :) = f(:, :, :, a, b)
      end do
    end do
    call halocart_wrap(fields(1), grid, "f", f)
    call halocart_wrap(fields(2), grid, "g", g, components_first=.true.)
    call halocart_exchange_halos(fields)
    call check(holds(f(:, :, :, 1, 3)/5, filled) .and. holds(g(2, 2, :, :, :)/4, filled), "ghosts of tensors")
    call halocart_sample(probes, fields(2), values)
    call halocart_sample(probes, fields, both)
    call check(same(both(:, 1), 16510.5_real64*[(n, n=1, 6), (n, n=1, 6)]) .and. &
               same(values(:, 3, 1), both(5:6, 1)), "components in the order of the elements")
    allocate (plain(first(1):last(1), 4, 3, 2, 3), source=0.0_real64)
    call halocart_copy_to(fields(2), plain)
    call check(all(abs(plain - f(first(1):last(1), first(2):last(2), first(3):last(3), :, :)) <= 0), "a copy")
    call halocart_max(fields(2), peak, component=3)
    call check(nint(peak) == 3*67100, "one component's maximum")
    call halocart_max(fields(2), peak, component=merge(0, 1, me == 2), stat=stat)
    call expect(stat, "has no component 0, only 1 to 6")
    call halocart_wrap(other, grid, "some", f(:, :, :, :, 1:3:2), stat=stat)
    call expect(stat, "gaps between its two dimensions of components")
    call halocart_free(fields(1))
    call halocart_free(fields(2))
  end subroutine

  subroutine test_sections()
    type :: pair
      real(real64) :: a, b
    end type
    type(pair), allocatable :: pairs(:, :, :)
    real(real64), allocatable, target :: wide(:, :, :, :), copies(:, :, :)
    real(real64) :: values(3, 10), total, expected
    type(halocart_field) :: field
    integer :: stat
    allocate (wide(2*size(labels, 1), 3*6, 4, 5 + 2), source=-7.0_real64)
    wide(2::2, 1::3, 3, 2:6) = marked(inside)
    call halocart_wrap(field, grid, "section", wide(2::2, 1::3, 3, 2:6))
    call halocart_exchange_halos(field)
    call check(holds(wide(2::2, 1::3, 3, 2:6), filled), "ghosts of a strided section")
    call halocart_write_checkpoint("section.h5", field)
    where (filled) wide(2::2, 1::3, 3, 2:6) = 0
    call halocart_read_checkpoint("section.h5", field)
    call check(holds(wide(2::2, 1::3, 3, 2:6), filled), "a section from a checkpoint")
    call check(count(abs(wide + 7) > 0) == size(labels), "nothing between its elements")

    values = -1
    call halocart_sample(probes, field, values(2, 10:2:-2))
    call check(abs(values(2, 10) - 16510.5_real64) <= 0 .and. count(values > 0) == 5, "samples into a section")
    allocate (copies(2*(last(1) - first(1) + 1), 4, 6), source=0.0_real64)
    call halocart_copy_to(field, copies(1::2, :, 2::2))
    copies(:, :, :) = 2*copies
    call halocart_copy_from(field, copies(1::2, :, 2::2))
    call halocart_sum(field, total)
    call halocart_sum(grid, copies(1::2, :, 2::2), expected)
    call check(same([total, expected], spread(2*4800*38550.5_real64, 1, 2)), "copies and sums of sections")
    associate (named => copies(2::2, :, 1::2))
      call halocart_copy_to(field, named)
      call halocart_sum(grid, named, total)
    end associate
    call check(same([total], [expected]) .and. all(abs(copies(2::2, :, 1::2) - copies(1::2, :, 2::2)) <= 0), &
               "a section with an associate name")
    allocate (pairs(size(copies, 1)/2, 4, 3), source=pair(1, 2))
    call halocart_copy_to(field, pairs%b)
    call halocart_sum(grid, pairs%b, total)
    call check(same([total], [expected]) .and. all(nint(pairs%a) == 1), "a component of a derived type")
    call halocart_rebind(field, wide(1::2, 2::3, 1, 1:5))
    call halocart_max(field, total)
    call check(nint(total) == -7, "another section of the same strides")
    call halocart_free(field)
    call halocart_wrap(field, grid, "backwards", wide(2::2, 18:1:-3, 3, 2:6), stat=stat)
    call expect(stat, "runs backwards along its dimension 2")
  end subroutine

  subroutine test_halves()
    real(real64), allocatable, target :: u(:, :, :), v(:, :, :), w(:, :, :)
    type(halocart_field) :: fields(3)
    real(real64) :: values(5), total
    integer :: stat
    character(60) :: message
    allocate (u, v, w, source=marked(inside))
    call halocart_wrap(fields(1), grid, "u", u)
    call halocart_wrap(fields(2), grid, "v", v)
    call halocart_wrap(fields(3), grid, "w", w)
    call halocart_exchange_halos(fields(1), faces_only=.true.)
    call check(holds(u, across_faces), "faces only")

    ! Two exchanges at once, with other calls and a change of the values in between.
    u(:, :, :) = marked(inside)
    call halocart_start_exchange(fields(1))
    call halocart_start_exchange(fields(2), faces_only=.true.)
    where (inside) u = 2*u
    call halocart_poll_exchange(fields(:2))
    call halocart_sample(probes, fields(3), values)
    call halocart_write_checkpoint("between.h5", fields(1))
    call halocart_sum(fields(1), total)
    call halocart_start_exchange(fields(2:), stat=stat)
    call expect(stat, "an exchange of field 'v' is under way")
    call halocart_rebind(fields(1), w, stat)
    call expect(stat, "'u' is under way")
    call halocart_exchange_halos(fields(1), stat)
    call expect(stat, "'u' is under way")
    call halocart_read_checkpoint("between.h5", fields(1), stat=stat)
    call expect(stat, "'u' is under way")
    call halocart_query(fields(2), points, values, stat=stat)
    call expect(stat, "'v' is under way")
    call halocart_copy_from(fields(2), pack(w, inside), stat)
    call expect(stat, "'v' is under way")
    call halocart_finish_exchange(fields(2:1:-1))
    call check(holds(merge(u/2, u, inside), filled) .and. holds(v, across_faces), "the values at the start")
    call check(same([values(1), total], [16510.5_real64, 2*4800*38550.5_real64]), "calls in between")
    message = "as it was"
    call halocart_exchange_halos(fields(1), stat, message)
    call check(stat == halocart_ok .and. message == "as it was", "no errmsg without an error")
    call halocart_finish_exchange(fields(1), stat, message)
    call check(stat == halocart_error .and. message == "no exchange of field 'u' is under way", "errmsg")

    call halocart_start_exchange(fields(:2))
    deallocate (v)
    call halocart_free(fields(2))
    call halocart_finish_exchange(fields(1), stat)
    call expect(stat, "no exchange of field 'u'")
    call halocart_exchange_halos(fields(3))
    call check(holds(w, filled), "an exchange after one that was given up")
    call halocart_free(fields(1))
    call halocart_free(fields(3))
  end subroutine

  subroutine test_shared_faces()
    real(real64), allocatable, target :: u(:, :, :)
    type(halocart_field) :: field
    real(real64) :: total
    logical :: right, wanted
    integer :: i, j, k, beyond, most
    allocate (u(lo(1):hi(1) + 1, lo(2):hi(2) + 1, lo(3):hi(3) + 1))
    call halocart_wrap(field, grid, "nodes", u, location=halocart_node, shared_faces=.true.)
    right = .true.
    do most = 1, 3, 2
      u(:, :, :) = -1
      do concurrent (i=first(1):hi(1), j=first(2):hi(2), k=first(3):hi(3))
        u(i, j, k) = label(i, j, k)
      end do
      call halocart_exchange_halos(field, faces_only=most == 1)
      do k = lo(3), hi(3) + 1
        do j = lo(2), hi(2) + 1
          do i = lo(1), hi(1) + 1
            beyond = count([i, j, k] < first .or. [i, j, k] > hi)
            wanted = beyond <= most .and. i >= 1 .and. i <= 101 .and. k >= 1 .and. k <= 7
            right = right .and. abs(u(i, j, k) - merge(label(i, j, k), -1.0_real64, wanted)) <= 0
          end do
        end do
      end do
    end do
    call check(right, "ghosts around shared faces")
    u(:, :, :) = 1
    call halocart_sum(field, total)
    call check(nint(total) == 101*8*7, "a shared node counts once")
    call halocart_free(field)
  end subroutine

  subroutine test_flat_shared_face()
    real(real64), allocatable, target :: u(:, :, :)
    type(halocart_grid) :: ring
    type(halocart_field) :: field
    call halocart_create_grid(ring, MPI_COMM_WORLD, [12, 1, 1], periodic=[.true., .true., .true.])
    allocate (u(0:2, 2, 1), source=-1.0_real64)
    u(1, :, :) = me
    call halocart_wrap(field, ring, "u", u, location=halocart_y_face, shared_faces=.true., first=1)
    call halocart_exchange_halos(field, faces_only=.true.)
    call check(all(nint(u(2, :, 1)) == mod(me + 1, 12)), "both faces of an axis with one cell")
    call halocart_free(field)
    call halocart_free(ring)
  end subroutine

  subroutine test_totals()
    use, intrinsic :: ieee_arithmetic, only: ieee_is_nan, ieee_quiet_nan, ieee_value
    real(real64) :: total, terms(3)
    real(real32) :: single
    integer(int64) :: count
    integer :: stat
    terms = [1e100_real64*(me - 5.5_real64), 1.0_real64, 2.0_real64**(-40)]
    call halocart_sum(grid, terms, total)
    call check(same([total], [12 + 12*terms(3)]), "an exact sum")
    call halocart_sum(grid, spread(huge(0), 1, me), count)
    call check(count == 66_int64*huge(0), "integers, and a rank without terms")
    call halocart_sum(grid, pack(terms, terms > 0.5 .and. terms < 2 .and. me > 8), total)
    call check(nint(total) == 3, "the terms under a mask")
    call halocart_max(grid, pack([1, 2], .false.), stat)
    call halocart_sum(grid, terms > 0, count)
    call check(stat <= -huge(0) .and. count == 30, "no terms, and a count")
    call halocart_min(grid, real(me - 3), single)
    call halocart_max(grid, int(-me - 1, int8), count)
    call check(nint(single) == -3 .and. count == -1, "extremes")
    if (me == 7) terms(2) = ieee_value(total, ieee_quiet_nan)
    call halocart_max(grid, terms, total)
    call check(ieee_is_nan(total), "NaN propagates")
    call halocart_sum(grid, terms, count, stat)
    call expect(stat, "the total of reals must be real")
    call halocart_sum(grid, (1.0, 1.0), total, stat)
    call expect(stat, "must be complex")
  end subroutine

  subroutine test_gather()
    real(real64), allocatable, target :: u(:, :, :), coarse(:, :, :)
    real(real64), allocatable :: whole(:, :, :)
    type(halocart_grid) :: other
    type(halocart_field) :: field, resampled
    integer :: from(3), to(3), i, j, k, stat
    allocate (u, source=marked(inside))
    allocate (whole(merge(100, 0, me == 1), 8, 6), source=0.0_real64)
    call halocart_wrap(field, grid, "u", u)
    call halocart_gather(field, whole, root=1)
    call check(same(pack(whole, .true.), [(((label(i, j, k), i=1, size(whole, 1)), j=1, 8), k=1, 6)]), "gather")
    u(:, :, :) = 0
    call halocart_scatter(field, -whole, root=1)
    call check(holds(merge(-u, -1.0_real64, inside), inside), "scatter")
    call halocart_gather(field, whole, stat=stat)
    call expect(stat, "needs an array of the shape (100, 8, 6, 1)")
    call halocart_scatter(field, pack(whole, .true.), root=12, stat=stat)
    call expect(stat, "there is no rank 12")

    call halocart_create_grid(other, MPI_COMM_WORLD, [50, 8, 6], upper=real(cells, real64), &
                              periodic=[.false., .true., .false.])
    call halocart_block(other, from, to)
    allocate (coarse(from(1):to(1), from(2):to(2), from(3):to(3)), source=0.0_real64)
    call halocart_wrap(resampled, other, "section", coarse)
    call halocart_resample(field, resampled)
    call check(are_means(-coarse), "resample")
    call halocart_read_checkpoint("section.h5", resampled, resample=.true.)
    call check(are_means(coarse), "a checkpoint of another grid")
    call halocart_free(field)
    call halocart_free(resampled)
    call halocart_free(other)
  contains
    logical function are_means(values)
      real(real64), intent(in) :: values(:, :, :)
      are_means = all(abs(pack(values, .true.) + 0.5_real64 - &
                          [(((label(2*i, j, k), i=from(1), to(1)), j=from(2), to(2)), k=from(3), to(3))]) < 1e-9_real64)
    end function
  end subroutine
end module
