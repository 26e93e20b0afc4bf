#!/usr/bin/env bash
# Installs what is missing, builds in build-PRESET/, and runs the tests.
#
#   scripts/test.sh [checked|openmp|cuda|package|newest] [arguments for ctest]
#   scripts/test.sh kokkos PREFIX [-DOPTION=VALUE...] [arguments for ctest]
#
# checked (the default): Open MPI and Debian's Kokkos, with sanitizers.
# openmp: MPICH and Kokkos with OpenMP, optimised.
# cuda: MPICH and Kokkos with CUDA; only compiled and linked, since its programs need a GPU's driver.
# package: makes the Debian package, and uses halocart from outside: the package, a git URL, pip, the
#   quickstart and the library tutorial. The further arguments are for pytest.
# newest: conda-forge's newest GCC, CMake, Open MPI, HDF5 and libraries, optimised.
# kokkos: the Kokkos that is installed in PREFIX, with the compiler that built it, optimised. It builds
#   in build-kokkos-NAME/, where NAME is the last part of PREFIX. The options go to CMake.
set -euo pipefail
started_in=$PWD
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

# Makes the environment of the `newest` preset anew, and enters it as a user of conda would.
enter_newest() {
  local prefix=$cache/newest
  # An update would trade the parallel HDF5 for a serial one, and CMake remembers the old compiler.
  rm -rf "$prefix" build-newest
  # Kokkos and libcsv, which conda-forge lacks, were compiled against a C library of 2.34 or later.
  conda_create "$prefix" {gcc,gxx,gfortran}_linux-64 'sysroot_linux-64>=2.34' cmake openmpi \
    'hdf5=*=mpi_openmpi*' fmt cli11 tomlplusplus muparser libgd zlib gtest gmock rapidcheck
  ln -sf /usr/include/csv.h "$prefix/include"
  ln -sf /usr/lib/*/libcsv.a "$prefix/lib"
  export CONDA_PREFIX=$prefix PATH=$prefix/bin:$PATH
  set +u
  # shellcheck disable=SC1090
  for script in "$prefix"/etc/conda/activate.d/*.sh; do source "$script" >/dev/null; done
  set -u
}

# prepare PACKAGE...: what every preset needs, and these.
prepare() {
  install_missing "${build_packages[@]}" "${test_packages[@]}" xz-utils "$@"
  install_python_tools
  case $preset in
    checked | kokkos) ;;
    cuda) scripts/build-kokkos.sh "$cache/kokkos-cuda" cuda ;;
    *) scripts/build-kokkos.sh "$cache/kokkos-openmp" ;;
  esac
}

build() {
  cmake --preset "$preset" -B "$directory" --log-level=WARNING \
    -DPython_EXECUTABLE="$python_tools/bin/python" "$@"
  cmake --build "$directory" --parallel "$(build_jobs)"
}

run_tests() {
  ctest --test-dir "$directory" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
}

usage() {
  echo "usage: scripts/test.sh [checked|openmp|cuda|package|newest|kokkos PREFIX] [arguments]" >&2
  exit 2
}

# Prints the compiler for the Kokkos in a prefix.
compiler_of() {
  local config
  config=$(find "$1" -name KokkosConfigCommon.cmake -print -quit)
  [[ -n $config ]] || { echo "There is no installed Kokkos in $1." >&2; return 1; }
  if grep -qi 'Kokkos_CXX_COMPILER_ID "NVIDIA"' "$config"; then
    echo "$1/bin/nvcc_wrapper"
  else
    sed -n 's/^set(Kokkos_CXX_COMPILER "\(.*\)")/\1/Ip' "$config"
  fi
}

preset=checked
if [[ $# -gt 0 && $1 != -* ]]; then
  preset=$1
  shift
fi
directory=build-$preset
case $preset in
  checked)
    stage "checked: install" prepare "${open_mpi_packages[@]}"
    stage "checked: build" build
    stage "checked: test" run_tests "$@"
    ;;
  openmp)
    stage "openmp: install" prepare "${mpich_packages[@]}"
    stage "openmp: build" build
    stage "openmp: test" run_tests "$@"
    ;;
  cuda)
    stage "cuda: install" prepare "${mpich_packages[@]}"
    stage "cuda: build" build
    ;;
  package)
    # MPICH and the second Kokkos serve as what does not fit.
    stage "package: install" prepare "${mpich_packages[@]}" git python3-mpi4py
    stage "package: build" scripts/package.sh
    PYTHONDONTWRITEBYTECODE=1 stage "package: test" \
      /usr/bin/python3 -m pytest -q -p no:cacheprovider --durations=5 tests/package "$@"
    ;;
  newest)
    stage "newest: install" prepare
    stage "newest: environment" enter_newest
    stage "newest: build" build
    stage "newest: test" run_tests "$@"
    ;;
  kokkos)
    (($# > 0)) || usage
    prefix=$(cd "$started_in" && realpath "$1")
    shift
    directory+=-${prefix##*/}
    compiler=$(compiler_of "$prefix")
    options=(-DKokkos_ROOT="$prefix" -DCMAKE_CXX_COMPILER="$compiler")
    while [[ ${1:-} == -D* ]]; do options+=("$1") && shift; done
    stage "kokkos: install" prepare "${open_mpi_packages[@]}"
    stage "kokkos: build" build "${options[@]}"
    stage "kokkos: test" run_tests "$@"
    ;;
  *) usage ;;
esac
