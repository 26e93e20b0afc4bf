#!/usr/bin/env bash
# Builds Kokkos with its OpenMP back end from Debian's source package, since Debian's binary
# package is Serial only. Does nothing where PREFIX holds a finished build.
#
#   scripts/build-kokkos.sh PREFIX
set -euo pipefail

prefix=$(realpath -m "${1:?usage: scripts/build-kokkos.sh PREFIX}")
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

echo "Building Kokkos with OpenMP in $prefix"
cd "$work"
apt-get "${apt_options[@]}" update
apt-get "${apt_options[@]}" source --download-only trilinos
tar -xf trilinos_*.orig.tar.* --wildcards --strip-components=2 '*/packages/kokkos/*'

cmake -S kokkos -B build -G Ninja -Wno-dev --log-level=WARNING -DCMAKE_BUILD_TYPE=Release \
  -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_CXX_STANDARD=17 -DCMAKE_POSITION_INDEPENDENT_CODE=ON \
  -DKokkos_ENABLE_OPENMP=ON -DKokkos_ENABLE_SERIAL=ON
cmake --build build --target install >build.log || { cat build.log; exit 1; }
touch "$prefix/.complete"
