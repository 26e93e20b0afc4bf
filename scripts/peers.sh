#!/usr/bin/env bash
# Installs Devito, pystencils, lbmpy, AMReX, PETSc and hypre, builds in build-peers/, and compares
# halocart with them. It takes about half an hour and 14 GiB, and needs the machine to itself.
#
#   scripts/peers.sh [--cells N] [--cores N] [--rounds N] [--work heat|wave|lattice]
#                    [--precision double|single]
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_missing "${build_packages[@]}" "${test_packages[@]}" "${open_mpi_packages[@]}" xz-utils \
  pkg-config libpetsc-real-dev libhypre-dev
scripts/build-kokkos.sh "$cache/kokkos-openmp"
amrex=$cache/amrex
[[ -f $amrex/lib/libamrex_3d.so ]] || conda_create "$amrex" "$amrex_package"
python=$cache/python-peers
if ! "$python/bin/python" -c 'import devito, lbmpy, nanobind' 2>/dev/null; then
  /usr/bin/python3 -m venv "$python"
  "$python/bin/pip" install --quiet 'devito>=4.8,<4.9' 'codepy<2025' 'pystencils>=2.0,<2.1' \
    'lbmpy>=2.0,<2.1' py-cpuinfo nanobind
fi
cmake --preset peers -DPython_EXECUTABLE="$python/bin/python" --log-level=WARNING >/dev/null
cmake --build build-peers --parallel "$(build_jobs)"

if ((EUID == 0)); then export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1; fi
/usr/bin/python3 benchmarks/peers/compare.py --build build-peers --python "$python/bin/python" "$@"
/usr/bin/python3 -B benchmarks/peers/particles.py --build build-peers
export OMP_NUM_THREADS=1 OMP_PROC_BIND=false
timeout 600 mpiexec.openmpi -n 2 build-peers/bin/peer-halos
timeout 1200 mpiexec.openmpi -n 2 build-peers/bin/peer-poisson
