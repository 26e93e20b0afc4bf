#!/usr/bin/env bash
# Installs what is missing, builds the heat app and the tool in build/, and runs a simulation on
# 2 x 2 x 2 ranks. `cmake --build build` then builds the rest.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_missing "${build_packages[@]}" "${open_mpi_packages[@]}"
cmake -S . -B build --log-level=WARNING
cmake --build build --parallel "$(build_jobs)" --target quickstart

# Let Open MPI run eight ranks on fewer cores, and as root where the user is root.
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1
export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
if ((EUID == 0)); then export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1; fi

launcher=$(sed -n 's/^MPIEXEC_EXECUTABLE:[A-Z]*=//p' build/CMakeCache.txt)
output=out/quickstart
command=("$launcher" -n 8 build/bin/halocart-heat configs/heat.toml --set 'grid.ranks=[2,2,2]'
  --set "output.directory=$output" --overwrite)
printf '\n%s\n\n' "${command[*]}"
timeout 600 "${command[@]}" | tee build/quickstart.log

# The summary has a line "name (x, y, z) owners value" for each probe.
time=$(tail -n 1 "$output/probes.csv" | cut -d, -f2)
printf '\nBeside the exact solution, exp(-3 pi^2 t) sin(pi x) sin(pi y) sin(pi z):\n'
tr -d '(),' <build/quickstart.log | LC_ALL=C awk -v t="$time" '
  BEGIN {
    pi = atan2(0, -1)
    printf "  %-20s %6s %12s %12s %10s\n", "position", "owners", "halocart", "exact", "error"
  }
  /^  p[0-9]+ / {
    exact = exp(-3 * pi * pi * t) * sin(pi * $2) * sin(pi * $3) * sin(pi * $4)
    printf "  %-20s %6d %12.6f %12.6f %10.1e\n", "(" $2 ", " $3 ", " $4 ")", $5, $6, exact, $6 - exact
  }'

checkpoint=$(sed -n 's/^Checkpoint: //p' build/quickstart.log)
command=(build/bin/halocart plot "$checkpoint" temperature --slice z=0.5 -o "$output/temperature.png")
printf '\n%s\n' "${command[*]}"
timeout 60 "${command[@]}"
