#!/usr/bin/env bash
# Checks a GPU build on its machine within 8 minutes, and prints one table. The status is 1 where a
# check fails or runs out of time; speeds are only shown.
#
#   scripts/gpu-check.sh [BUILD CPU_BUILD [CELLS]]
#
# Without arguments it takes the builds that scripts/pack.sh has packed with it. CELLS, by default
# 512, is the benchmark's size. The logs go to gpu-check/ in the working directory.
# shellcheck disable=SC2317  # `check` calls the functions that it is given
set -uo pipefail

top=$(realpath "$(dirname "$0")/..")
build=$(realpath "${1:-$top/build}")
cpu_build=$(realpath "${2:-$top/cpu-build}")
cells=${3:-512}
if [[ ! -x $build/tests/mpi-tests || ! -x $cpu_build/bin/halocart-heat ]]; then
  echo "usage: scripts/gpu-check.sh [BUILD CPU_BUILD [CELLS]], where BUILD has the tests" >&2
  exit 2
fi
launcher=$top/mpi/mpiexec
[[ -x $launcher ]] || launcher=$(sed -n 's/^MPIEXEC_EXECUTABLE:[A-Z]*=//p' "$build/CMakeCache.txt")
mkdir -p gpu-check && cd gpu-check || exit 1
export OMP_NUM_THREADS=1 OMP_PROC_BIND=false

table=() failed=0 deadline=$((SECONDS + 450))

# run RANKS PROGRAM...: within the seconds that the check has left.
run() {
  local left=$((until - SECONDS))
  ((left > 0)) || return 124
  timeout -k 2 "$left" "$launcher" -n "$@" </dev/null
}

# check NAME SECONDS COMMAND...: a command may leave its result in $note.
check() {
  local name=$1 start=$SECONDS result=ok
  until=$((SECONDS + $2 < deadline ? SECONDS + $2 : deadline)) note=
  shift 2
  echo "$name ..."
  "$@" >"${name//[^a-z0-9]/-}.log" 2>&1
  case $? in
    0) ;;
    77) result=skipped ;;
    124 | 137) result="OUT OF TIME" failed=1 ;;
    *) result=FAILED failed=1 ;;
  esac
  table+=("$(printf '%-28s %-12s %4d s  %s' "$name" "$result" $((SECONDS - start)) "$note")")
}

doctor() {
  run 2 "$build/bin/halocart" doctor || return
  note=$(sed -n 's/^execution *//p' doctor.log)
}

# The test of every flipped bit is about files, and takes long.
tests() { HALOCART_TEST_RANKS=$1 run "$1" "$build/tests/mpi-tests" '--gtest_filter=-*NoFlippedBit*'; }

sanitizer() {
  command -v compute-sanitizer || { note="compute-sanitizer is not on the PATH"; return 77; }
  run 2 compute-sanitizer --error-exitcode 1 "$build/bin/halocart-wave" "$top/configs/wave.toml" \
    --set 'grid.cells=[33,20,21]' --set wave.absorbing_cells=3 --set time.steps=4 \
    --set output.snapshot_every=2 --set output.directory=sanitized --overwrite
}

# same_as_cpu APP CONFIG STEPS. The CPU runs on this machine too, so both start from the same sines
# and exponentials.
same_as_cpu() {
  local arguments=("$top/configs/$2.toml" --set "time.steps=$3" --overwrite) file
  run 1 "$cpu_build/bin/halocart-$1" "${arguments[@]}" --set "output.directory=$1-cpu" &&
    run 2 "$build/bin/halocart-$1" "${arguments[@]}" --set "output.directory=$1-gpu" &&
    run 1 "$build/bin/halocart" diff "$1"-{cpu,gpu}/"$(printf checkpoint_%09d.h5 "$3")" || return
  for file in "$1"-cpu/*; do cmp "$file" "$1-gpu/${file##*/}" || return; done
  note="checkpoint and logs are the same bytes"
}

speed() {
  local printed
  printed=$(HALOCART_GPU_BLOCK=$1 run 1 "$build/bin/benchmark-bandwidth" "$cells" 5) || return
  echo "$printed"
  note=$(awk '/of the copy/ { printf "%s %s, ", $1, $4 } END { printf "of a copy" }' <<<"$printed")
}

check doctor 30 doctor
check "heat against the cpu" 30 same_as_cpu heat heat 200
check "wave against the cpu" 30 same_as_cpu wave wave 200
check "flow against the cpu" 30 same_as_cpu flow taylor_green 2
check "euler against the cpu" 30 same_as_cpu euler sedov 20
check "speed" 40 speed ""
check "tests on 1 rank" 60 tests 1
check "tests on 2 ranks" 90 tests 2
check "compute-sanitizer" 60 sanitizer
check "tests on 8 ranks" 200 tests 8
for block in 32,1 32,16 64,8 128,4 128,32; do
  ((deadline - SECONDS > 40)) && check "speed with block $block" 40 speed "$block"
done

printf '\n'
printf '%s\n' "${table[@]}"
exit "$failed"
