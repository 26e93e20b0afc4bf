"""Runs commands as a user of halocart would."""

import os
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
ENVIRONMENT = os.environ | {
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "CMAKE_GENERATOR": "Ninja",
    "CMAKE_CXX_COMPILER_LAUNCHER": "ccache",
    "CMAKE_BUILD_PARALLEL_LEVEL": "2",
}
if os.geteuid() == 0:
    ENVIRONMENT |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


def run(cwd, *command, succeeds=True):
    """Returns the output, with single spaces between its words."""
    result = subprocess.run(
        ["timeout", "1500", *map(str, command)],
        cwd=cwd,
        env=ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert (result.returncode == 0) == succeeds, result.stdout
    return " ".join(result.stdout.split())


def mpi(cwd, ranks, *command):
    return run(cwd, "timeout", "120", "mpiexec.openmpi", "-n", ranks, *command)


def build(project, *options):
    run(project, "cmake", "-B", "build", *options)
    return run(project, "cmake", "--build", "build", "--verbose")
