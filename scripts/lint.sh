#!/usr/bin/env bash
# Checks all C++, Python and shell code. Any warning fails.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_missing "${build_packages[@]}" "${test_packages[@]}" "${open_mpi_packages[@]}" \
  clang-format-19 clang-tidy-19 shellcheck git

install_python_tools

files() { git ls-files -z --cached --others --exclude-standard "$@"; }

files '*.hpp' '*.cpp' | xargs -0 clang-format-19 --dry-run --Werror
files '*.sh' .ci/run | xargs -0 shellcheck
"$python_tools/bin/ruff" check --quiet
"$python_tools/bin/ruff" format --quiet --diff
"$python_tools/bin/mypy"

cmake --preset checked --log-level=WARNING >/dev/null
# clang-tidy has no CUDA headers here.
files '*.cpp' ':!examples/cublas.cpp' | xargs -0 -n 1 -P "$(build_jobs)" clang-tidy-19 --quiet -p build-checked 2>&1 |
  sed '/^[0-9]* warnings\{0,1\} generated\.$/d'
echo "Lint passed."
