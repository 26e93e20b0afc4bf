#!/usr/bin/env bash
# Checks all C++, C, Python and shell code. Any warning fails.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_peers
install_missing clang-format-19 clang-tidy-19 libomp-19-dev shellcheck git
install_python_tools

files() { git ls-files -z --cached --others --exclude-standard "$@"; }

files '*.hpp' '*.cpp' '*.h' '*.c' | xargs -0 clang-format-19 --dry-run --Werror
files '*.sh' .ci/run | xargs -0 shellcheck
"$python_tools/bin/ruff" check --quiet
"$python_tools/bin/ruff" format --quiet --diff
"$python_tools/bin/mypy"

# tidy PRESET FILES...: with the code of the run-time checks.
tidy() {
  cmake --preset "$1" --log-level=WARNING >/dev/null
  files "${@:2}" | xargs -0 -n 1 -P "$(build_jobs)" \
    clang-tidy-19 --quiet -p "build-$1" --extra-arg=-DHALOCART_CHECKED 2>&1 |
    sed '/^[0-9]* warnings\{0,1\} generated\.$/d'
}
# Only nvcc can read the cuBLAS example, and it takes every warning as an error.
tidy checked '*.cpp' '*.c' ':!benchmarks/peers' ':!examples/cublas.cpp'
tidy peers 'benchmarks/peers/*.cpp'
echo "Lint passed."
