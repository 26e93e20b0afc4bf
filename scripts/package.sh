#!/usr/bin/env bash
# Makes build-package/halocart_VERSION_ARCH.deb, with Open MPI and Debian's Kokkos.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_missing "${build_packages[@]}" "${open_mpi_packages[@]}" dpkg-dev file
cmake --preset package --log-level=WARNING >/dev/null
cmake --build build-package --parallel "$(build_jobs)"
rm -f build-package/*.deb
cpack --config build-package/CPackConfig.cmake -B build-package
