#!/usr/bin/env bash
# Builds Kokkos from Debian's source package, since Debian's binary package is Serial only. Does
# nothing where PREFIX holds a finished build.
#
#   scripts/build-kokkos.sh PREFIX [openmp|cuda]
#
# cuda is for compile checks. It also puts conda-forge's CUDA 12.9 into PREFIX/cuda, with micromamba,
# mamba or conda, and gives PREFIX/bin/nvcc_wrapper as the compiler.
set -euo pipefail

prefix=$(realpath -m "${1:?usage: scripts/build-kokkos.sh PREFIX [openmp|cuda]}")
back_end=${2:-openmp}
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
[[ -f "$prefix/.complete" ]] && exit 0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
mkdir -p "$work/lists/partial" "$work/cache" "$work/no-parts"

# A private source list, made from the system's own Debian entries, leaves apt's state untouched.
apt_options=(-qq -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache"
  -o "APT::Sandbox::User=$(id -un)")
apt-get "${apt_options[@]}" update
# shellcheck disable=SC2016  # $(REPO_URI) and $(RELEASE) are apt's placeholders
apt-get "${apt_options[@]}" indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' \
  'Origin: Debian' 'Component: main' 'Identifier: Packages' | sort -u >"$work/sources.list"
apt_options+=(-o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=$work/no-parts")

echo "Building Kokkos for $back_end in $prefix"
cd "$work"
apt-get "${apt_options[@]}" update
apt-get "${apt_options[@]}" source --download-only trilinos
tar -xf trilinos_*.orig.tar.* --wildcards --strip-components=2 '*/packages/kokkos/*'

if [[ $back_end == cuda ]]; then
  # nvcc 12.1 fails on designated initialisers in templates.
  conda_create "$prefix/cuda" cuda-{version,nvcc-impl,cudart-dev,driver-dev,cccl}=12.9 libcublas-dev=12.9
  export PATH=$prefix/cuda/bin:$PATH
  # Kokkos 3.4 is older than CUDA 12 and C++20.
  sed -i -e 's/^default_arch=.*/default_arch="sm_80"/' -e 's/--std=c++17|-std=c++17/&|-std=c++20/' \
    -e 's/|--fmad=\*|/&--Werror=*|/' \
    -e "1a PATH=$(printf %q "$prefix/cuda/bin"):\$PATH" kokkos/bin/nvcc_wrapper
  sed -i 's/^#ifdef KOKKOS_ENABLE_CUDA$/#if 0/' kokkos/core/src/Cuda/Kokkos_Cuda_Half.hpp
  # nvcc is much faster on all files as one, where these two names need their full form.
  sed -i -E 's/([ (])(Impl::human_memory_size|Experimental::RawMemoryAllocationFailure)/\1Kokkos::\2/' \
    kokkos/core/src/impl/Kokkos_{Error,HostSpace}.cpp
  options=(-DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 -DCMAKE_CXX_FLAGS_RELEASE=-O0
    -DKokkos_ENABLE_CUDA=ON -DKokkos_ENABLE_CUDA_LAMBDA=ON -DKokkos_ARCH_AMPERE80=ON
    -DCMAKE_CXX_COMPILER="$work/kokkos/bin/nvcc_wrapper"
    -DCUDAToolkit_ROOT="$prefix/cuda/targets/x86_64-linux")
else
  options=(-DKokkos_ENABLE_OPENMP=ON)
fi

cmake -S kokkos -B build -G Ninja -Wno-dev --log-level=WARNING -DCMAKE_BUILD_TYPE=Release \
  -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_CXX_STANDARD=17 -DCMAKE_POSITION_INDEPENDENT_CODE=ON \
  -DKokkos_ENABLE_SERIAL=ON "${options[@]}"
cmake --build build --target install >build.log || { cat build.log; exit 1; }
touch "$prefix/.complete"
