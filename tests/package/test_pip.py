"""The Python package as pip installs it, with Open MPI and Debian's Kokkos."""

import shutil

import pytest
from commands import SOURCE, mpi, run

HALVES = """
import numpy as np, halocart as hc
from mpi4py import MPI
world = MPI.COMM_WORLD
double = hc.kernel(lambda u: 2 * u())
half = world.Split(world.rank // 2)
for comm in [half, world] if world.rank < 2 else [world]:
    grid = hc.Grid(8, comm=comm)
    u = hc.Field(grid, "u")
    u.fill(1)
    double(u, out=u)
    assert grid.size == comm.size and grid.comm.allreduce(u.array.sum()) == 1024
if world.rank == 3:
    raise ValueError("as planned")
hc.sum(u)
"""


@pytest.fixture(scope="module")
def python(git_url, tmp_path_factory):
    """In a fresh environment. Its build has the quickstart's layout, and so shares its ccache."""
    place = tmp_path_factory.mktemp("pip")
    run(place, "/usr/bin/python3", "-m", "venv", "a venv")
    python = place / "a venv/bin/python"
    settings = ["build-dir=build", "cmake.define.MPI_EXECUTABLE_SUFFIX=.openmpi"]
    install = ["-m", "pip", "install", *(f"--config-settings={one}" for one in settings)]
    environment = ["env", f"TMPDIR={place}", "CMAKE_GENERATOR=Unix Makefiles", "CXX=c++"]
    run(place, *environment, python, *install, f"git+{git_url}")
    return ["env", f"HALOCART_CACHE_DIR={place}/kernels", python]


def test_the_readmes_program_runs_with_mpiexec_or_without(python, tmp_path):
    shutil.copy(SOURCE / "examples/python/heat.py", tmp_path)
    printed = run(tmp_path, *python, "heat.py")
    assert mpi(tmp_path, 2, *python, "heat.py") == printed
    # Far from the walls z (1 - z) sinks by 0.2 h^2 a step, and the probe is h / 2 from two values.
    assert float(printed.split()[0]) == pytest.approx(0.25 - 200.25 / 128**2, rel=1e-6)


def test_the_package_has_its_version_and_its_types(python, tmp_path):
    script = """import halocart, importlib.metadata as m
assert halocart.__version__ == m.version("halocart")
print(*m.files("halocart"))"""
    files = run(tmp_path, *python, "-c", script).split()
    assert {"halocart/py.typed", "halocart/_core.pyi"} <= set(files)


def test_mpi4py_gives_some_ranks_and_one_ranks_exception_ends_its_job(python, tmp_path):
    """Debian's mpi4py and numpy go before the environment's."""
    command = ["timeout", "120", "mpiexec.openmpi", "-n", 4, *python[:2]]
    command += ["PYTHONPATH=/usr/lib/python3/dist-packages", python[2], "-c", HALVES]
    printed = run(tmp_path, *command, succeeds=False)
    assert "as planned" in printed and "rank 3: an error ended this rank" in printed
    assert "AssertionError" not in printed
