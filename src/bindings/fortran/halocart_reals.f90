module halocart_real32
  use, intrinsic :: iso_fortran_env, only: wp => real32
  use, intrinsic :: iso_c_binding
  use halocart_base
  include "reals.inc"
end module

module halocart_real64
  use, intrinsic :: iso_fortran_env, only: wp => real64
  use, intrinsic :: iso_c_binding
  use halocart_base
  include "reals.inc"
end module
