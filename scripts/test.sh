#!/usr/bin/env bash
# Installs what is missing, builds in build-PRESET/, and runs the tests.
#
#   scripts/test.sh [checked|openmp|cuda|package] [arguments for ctest]
#
# checked (the default): Open MPI and Debian's Kokkos, with run-time checks and sanitizers.
# openmp: MPICH and Kokkos with OpenMP, optimised.
# cuda: MPICH and Kokkos with CUDA; only compiled and linked, since its programs need a GPU's driver.
# package: makes the Debian package, and builds projects on it and on a git URL.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

preset=checked
if [[ $# -gt 0 && $1 != -* ]]; then
  preset=$1
  shift
fi
case $preset in
  checked)
    install_missing "${build_packages[@]}" "${test_packages[@]}" "${open_mpi_packages[@]}"
    ;;
  openmp)
    install_missing "${build_packages[@]}" "${test_packages[@]}" "${mpich_packages[@]}" xz-utils
    scripts/build-kokkos.sh "$HOME/.cache/halocart/kokkos-openmp"
    ;;
  cuda)
    install_missing "${build_packages[@]}" "${test_packages[@]}" "${mpich_packages[@]}" xz-utils
    scripts/build-kokkos.sh "$HOME/.cache/halocart/kokkos-cuda" cuda
    ;;
  package)
    # MPICH and the second Kokkos serve as what does not fit.
    install_missing "${build_packages[@]}" "${test_packages[@]}" "${mpich_packages[@]}" git xz-utils
    scripts/build-kokkos.sh "$HOME/.cache/halocart/kokkos-openmp"
    scripts/package.sh
    PYTHONDONTWRITEBYTECODE=1 exec /usr/bin/python3 -m pytest -q -p no:cacheprovider tests/package "$@"
    ;;
  *)
    echo "usage: scripts/test.sh [checked|openmp|cuda|package] [arguments for ctest]" >&2
    exit 2
    ;;
esac

install_python_tools
cmake --preset "$preset" --log-level=WARNING -DHALOCART_PYTHON="$python_tools/bin/python"
# Without this, ccache would run the preprocessor a second time for each file that it lacks.
CCACHE_DEPEND=1 cmake --build "build-$preset" --parallel "$(build_jobs)"
[[ $preset == cuda ]] || ctest --test-dir "build-$preset" --output-on-failure --no-tests=error "$@"
