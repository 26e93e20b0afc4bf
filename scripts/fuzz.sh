#!/usr/bin/env bash
# Fuzzes the code that reads configs, point lists and checkpoint metadata, with sanitizers. An input
# that fails lands in tests/fuzz/inputs/, where it becomes a test.
#
#   scripts/fuzz.sh [seconds for each target] [config|point_list|metadata]...
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_missing "${build_packages[@]}" "${test_packages[@]}" "${open_mpi_packages[@]}" clang-19 \
  libclang-rt-19-dev
targets=("${@:2}")
((${#targets[@]} > 0)) || targets=(config point_list metadata)
cmake --preset fuzz --log-level=WARNING >/dev/null
cmake --build build-fuzz --parallel "$(build_jobs)" --target "${targets[@]/#/fuzz-}"
for target in "${targets[@]}"; do
  mkdir -p "build-fuzz/corpus/$target"
  # HDF5 leaks after some of its errors.
  ASAN_OPTIONS=detect_leaks=0 "build-fuzz/tests/fuzz/fuzz-$target" -max_total_time="${1:-180}" \
    -timeout=5 -malloc_limit_mb=256 -artifact_prefix="tests/fuzz/inputs/$target/" \
    "build-fuzz/corpus/$target" "tests/fuzz/inputs/$target"
done
