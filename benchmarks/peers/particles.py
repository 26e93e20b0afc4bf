"""Lets halocart's particles and AMReX's take turns. scripts/peers.sh builds them first."""

import argparse
import math
import os
import statistics
import subprocess
import sys

from compare import cpu_name, spread


def run(command: list[str], threads: int) -> list[float]:
    """The seconds of a step, and the sum of the squared density."""
    environment = os.environ | {
        "OMP_NUM_THREADS": str(threads),
        "OMP_PROC_BIND": "spread" if threads > 1 else "false",
        "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # halocart asks for huge pages by itself
    }
    printed = subprocess.check_output(["timeout", "600", *command], env=environment, text=True)
    return [float(word) for word in printed.split()[:2]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", required=True)
    parser.add_argument("--mpiexec", default="mpiexec.openmpi")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    problem = ["10000000", "20", "128"]
    ours = [f"{options.build}/bin/benchmark-particles", *problem]
    theirs = [f"{options.build}/bin/peer-amrex_particles", *problem]
    programs = {
        "halocart, 2 ranks": ([options.mpiexec, "-n", "2", *ours], 1),
        "halocart, 2 threads": (ours, 2),
        "AMReX, 2 threads": ([*theirs, "0"], 2),
        "AMReX, sorted once": ([*theirs, "100"], 2),
    }
    rounds = [{name: run(*how) for name, how in programs.items()} for _ in range(options.rounds)]
    sums = [squares for _, squares in rounds[0].values()]
    if not math.isclose(min(sums), max(sums), rel_tol=1e-9):
        sys.exit(f"the programs computed different densities: {sums}")
    seconds = {name: [results[name][0] for results in rounds] for name in programs}
    peer = min((seconds[name] for name in programs if "AMReX" in name), key=statistics.median)
    print(f"{cpu_name():<24}{'seconds a step':<26}speed over AMReX's best")
    for name, own in seconds.items():
        ratios = [its / mine for its, mine in zip(peer, own, strict=True)]
        print(f"{name:<24}{spread(own, 3):<26}{spread(ratios, 2)}")


if __name__ == "__main__":
    main()
