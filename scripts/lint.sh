#!/usr/bin/env bash
# Checks all C++, Python and shell code. Any warning fails.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_missing "${build_packages[@]}" "${test_packages[@]}" "${open_mpi_packages[@]}" \
  clang-format-19 clang-tidy-19 shellcheck python3-venv git

tools=$HOME/.cache/halocart/python-tools
if [[ ! -x $tools/bin/mypy ]]; then
  /usr/bin/python3 -m venv --system-site-packages "$tools"
  "$tools/bin/pip" install --quiet ruff==0.8.4 mypy==1.14.1
fi

files() { git ls-files -z --cached --others --exclude-standard "$@"; }

files '*.hpp' '*.cpp' | xargs -0 clang-format-19 --dry-run --Werror
files '*.sh' .ci/run | xargs -0 shellcheck
"$tools/bin/ruff" check --quiet
"$tools/bin/ruff" format --quiet --diff
"$tools/bin/mypy"

cmake --preset checked --log-level=WARNING >/dev/null
files '*.cpp' | xargs -0 -n 1 -P "$(build_jobs)" clang-tidy-19 --quiet -p build-checked 2>&1 |
  sed '/^[0-9]* warnings\{0,1\} generated\.$/d'
echo "Lint passed."
