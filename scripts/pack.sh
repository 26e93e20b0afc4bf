#!/usr/bin/env bash
# Packs built programs with MPI, HDF5 and the other libraries that they load, for a machine that has
# none of them. Both builds need MPICH and the tests. CPU_BUILD gives the results to compare with.
#
#   scripts/pack.sh BUILD CPU_BUILD ARCHIVE.tar.xz
#
# There: tar -xf ARCHIVE.tar.xz && halocart-pack/scripts/gpu-check.sh
set -euo pipefail

if (($# != 3)); then
  echo "usage: scripts/pack.sh BUILD CPU_BUILD ARCHIVE.tar.xz" >&2
  exit 2
fi
build=$1 cpu_build=$2 archive=$3
source=$(dirname "$0")/..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
pack=$work/halocart-pack
mkdir -p "$pack"/{build/bin,build/tests,cpu-build/bin,mpi,lib,scripts}

for directory in "$build" "$cpu_build"; do
  launcher=$(realpath "$(sed -n 's/^MPIEXEC_EXECUTABLE:[A-Z]*=//p' "$directory/CMakeCache.txt")")
  if [[ $launcher != *hydra ]]; then
    echo "$directory is not built with MPICH, and no other MPI can be moved like this." >&2
    exit 1
  fi
  if grep -q -e -march=native "$directory/compile_commands.json"; then
    echo "Note: $directory is built for this CPU; for an older one set HALOCART_ARCH=x86-64-v3."
  fi
done

cp "$build"/bin/{halocart,halocart-{heat,wave,flow,euler},benchmark-bandwidth} "$pack/build/bin"
cp -r "$build"/tests/{mpi-tests,files} "$pack/build/tests"
cp "$cpu_build"/bin/halocart-{heat,wave,flow,euler} "$pack/cpu-build/bin"
cp "$launcher" "$(dirname "$launcher")/hydra_pmi_proxy" "$pack/mpi"
cp -r "$source/configs" "$pack"
cp "$source/scripts/gpu-check.sh" "$pack/scripts"

# The C library and the GPU's driver must be the other machine's own.
programs=("$pack"/*build/bin/* "$pack/build/tests/mpi-tests" "$pack"/mpi/*)
if ldd "${programs[@]}" | grep 'not found' | grep -v 'libcuda\.so' >&2; then exit 1; fi
ldd "${programs[@]}" | awk '$2 == "=>" && $3 ~ /^\// { print $3 }' | sort -u |
  grep -Ev '/lib(c|m|mvec|dl|rt|pthread|resolv|util|cuda)\.so' | xargs -d '\n' cp -L -t "$pack/lib"
strip "${programs[@]}"

cat >"$pack/mpi/mpiexec" <<'END'
#!/bin/sh
pack=$(dirname "$(dirname "$(realpath "$0")")")
export LD_LIBRARY_PATH="$pack/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" UCX_TLS=self,sm
exec "$pack/mpi/mpiexec.hydra" -launcher fork -localhost 127.0.0.1 "$@"
END
chmod +x "$pack/mpi/mpiexec"

# The programs repeat the library, which a long window finds.
tar -C "$work" --sort=name -c halocart-pack | xz --lzma2=preset=2,dict=128MiB >"$archive"
du -h "$archive"
