#!/usr/bin/env bash
# Checks all C++, C, Python and shell code. Any warning fails.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

# clang-tidy reads the peer benchmarks but links nothing, so it needs only the headers of PETSc,
# hypre and AMReX, without the many packages that those depend on.
fetch_peer_headers() {
  local place=$cache/peer-headers package
  [[ -f $place/.complete ]] && return
  echo "Putting the headers of PETSc, hypre and AMReX into $place"
  rm -rf "$place"
  conda_create "$place" --no-deps "$amrex_package"
  as_root apt-get update -qq
  (cd "$place" && apt-get -qq -o "APT::Sandbox::User=$(id -un)" download libhypre-dev \
    'libpetsc-real3.*-dev' 'libpetsc3.*-dev-common')
  for package in "$place"/*.deb; do dpkg-deb --extract "$package" "$place"; done
  touch "$place/.complete"
}

prepare() {
  install_missing "${build_packages[@]}" "${test_packages[@]}" "${open_mpi_packages[@]}" \
    "${lint_packages[@]}"
  install_python_tools
  fetch_peer_headers
}

files() { git ls-files -z --cached --others --exclude-standard "$@"; }

check_format_and_scripts() {
  files '*.hpp' '*.cpp' '*.h' '*.c' | xargs -0 clang-format-19 --dry-run --Werror
  files '*.sh' .ci/run | xargs -0 shellcheck
  "$python_tools/bin/ruff" check --quiet
  "$python_tools/bin/ruff" format --quiet --diff
  "$python_tools/bin/mypy"
}

tidy() {
  cmake --preset lint -DPython_EXECUTABLE="$python_tools/bin/python" --log-level=WARNING >/dev/null
  # Only nvcc can read the cuBLAS example, and it takes every warning as an error.
  files '*.cpp' '*.c' ':!examples/cublas.cpp' | xargs -0 /usr/bin/python3 scripts/tidy.py build-lint
}

stage "lint: install" prepare
stage "lint: format, shell and Python" check_format_and_scripts
stage "lint: clang-tidy" tidy
stage "lint: the manual's site" scripts/site.sh
echo "Lint passed."
