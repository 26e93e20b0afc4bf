# shellcheck shell=bash
# Shared by the other scripts, which source it. It moves to the top of the checkout.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 1

# shellcheck disable=SC2034  # used by the scripts that source this one
{
  build_packages=(g++ gfortran fypp cmake make libtrilinos-kokkos-dev libtomlplusplus-dev libcli11-dev libfmt-dev
    libmuparser-dev libcsv-dev libgd-dev zlib1g-dev)
  open_mpi_packages=(libopenmpi-dev openmpi-bin libhdf5-openmpi-dev)
  mpich_packages=(libmpich-dev mpich libhdf5-mpich-dev)
  test_packages=(ninja-build ccache libgtest-dev libgmock-dev librapidcheck-dev python3-pytest
    python3-h5py python3-numpy python3-xarray python3-netcdf4 python3-venv python3-dev
    python3-matplotlib python3-nbclient python3-ipykernel locales iproute2 pkgconf)
  # From version 22, clang-tidy passes over system headers, where earlier ones spend most of their
  # time.
  lint_packages=(clang-format-19 clang-tidy-22 clang-tools-22 libomp-22-dev shellcheck git)
  amrex_package='amrex=24.09=nompi*' # later builds lack a header
}

cache=$HOME/.cache/halocart

# With the first two, ccache serves another checkout of the same sources too. Without the third, it
# would run the preprocessor a second time for each file that it lacks.
export CCACHE_BASEDIR=${CCACHE_BASEDIR:-$PWD} CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1

# stage NAME COMMAND...: runs the command, and prints the time that it took, on the clock and summed
# over the cores. .ci/run collects these lines.
stage() {
  local TIMEFORMAT="%0R %0U %0S" took clock user system
  took=$(mktemp)
  { time "${@:2}" 2>&3; } 3>&2 2>"$took"
  read -r clock user system <"$took"
  rm "$took"
  printf '%5d s, %5d s of CPU  %s\n' "$clock" $((user + system)) "$1" |
    tee -a "${HALOCART_STAGE_TIMES:-/dev/null}"
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the given Debian packages that are missing, and says which.
install_missing() {
  if ! command -v apt-get >/dev/null; then
    echo "This is no Debian system; assuming that the equivalents of these are installed: $*"
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing: ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    "${missing[@]}" >/dev/null
}

# Makes a Python in $python_tools that has the system's packages, the linters, nanobind, and a VTK
# with the XDMF reader, which Debian's lacks.
python_tools=$cache/python
install_python_tools() {
  local wanted=(ruff==0.8.4 mypy==1.14.1 mypy-extensions==1.0.0 typing-extensions==4.12.2 vtk==9.7.3
    nanobind==3.1.0)
  [[ $(cat "$python_tools/.complete" 2>/dev/null) == "${wanted[*]}" ]] && return
  echo "Installing in $python_tools: ${wanted[*]}"
  /usr/bin/python3 -m venv --clear --system-site-packages "$python_tools"
  # VTK's dependencies serve its plots only, and would replace the numpy that h5py was built for.
  "$python_tools/bin/pip" install --quiet --no-deps --ignore-installed "${wanted[@]}"
  echo "${wanted[*]}" >"$python_tools/.complete"
}

# conda_forge COMMAND ARGUMENT...: runs a command of micromamba, mamba or conda on that channel.
conda_forge() {
  local conda
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    { echo "This needs micromamba, mamba or conda on the PATH, to $*" >&2; return 1; }
  "$conda" "$1" --yes --quiet --override-channels --channel conda-forge "${@:2}"
}

# conda_create PREFIX PACKAGE...
conda_create() { conda_forge create --prefix "$@"; }

# One compiler for each core, but no more than there is memory for.
build_jobs() {
  awk -v cores="$(nproc)" '/^MemAvailable/ { n = int($2 / 1500000) }
    END { print (n < 1 ? 1 : n < cores ? n : cores) }' /proc/meminfo
}
