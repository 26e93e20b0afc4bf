"""Programs in Fortran and C."""

import re

import h5py
import numpy as np
import pytest
from launch import BUILD, cpu_only, is_sound, launch, tool

with_fortran = pytest.mark.skipif(
    not (BUILD / "tests/fortran-tests").exists(), reason="built without Fortran"
)


def output_of(directory, ranks, program, *arguments):
    result = launch(directory, ranks, program, *arguments)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@cpu_only  # it wraps host arrays
@with_fortran
def test_the_fortran_module_and_its_checkpoint(tmp_path):
    printed = output_of(tmp_path, 12, "tests/fortran-tests")
    assert re.search(r"^\d\d checks, 0 failures$", printed, re.MULTILINE), printed
    k, j, i = np.mgrid[1:7, 0:8, 1:101]
    with h5py.File(tmp_path / "state.h5") as file:
        assert np.array_equal(file["fields/u"], i + 1000 * j + 10000 * k)
        assert [file["grid"][axis][-1] for axis in "xyz"] == [100, 8, 6]
        assert list(file["user"].attrs["seeds"]) == [4, 5]
    assert is_sound(tmp_path / "state.h5")
    assert "32021" in tool(tmp_path, "probe", "state.h5", "u", "--at", "20.5,2.5,2.5").stdout


@with_fortran
def test_without_stat_an_error_stops_the_job_with_its_message(tmp_path):
    result = launch(tmp_path, 12, "tests/fortran-tests", "overlap")
    assert result.returncode not in (0, 124) and "checks" not in result.stdout
    assert (
        "rank 4 has a side after x index 71, which is inside the block of rank 2" in result.stderr
    )


@with_fortran
def test_average_needs_no_field(tmp_path):
    assert "3.50 2.00" in output_of(tmp_path, 8, "bin/example-average")


def diffused(steps):
    k, j, i = np.mgrid[2:18, 2:22, 2:26]
    u = (i + 2 * j + 3 * k) % 23
    for _ in range(steps):
        x, y, z = (np.roll(u, 1, axis) + np.roll(u, -1, axis) for axis in (2, 1, 0))
        u = 0.25 * u + 0.125 * (x + y + z)
    return u


@cpu_only  # it wraps host arrays
@pytest.mark.parametrize("language", ["c", pytest.param("fortran", marks=with_fortran)])
def test_an_existing_code_probes_and_restarts_on_another_split(tmp_path, language):
    program = f"bin/example-diffusion-{language}"
    lines = output_of(tmp_path, 8, program, "13") + output_of(tmp_path, 5, program, "20")
    rows = np.loadtxt([line for line in lines.splitlines() if line[:1].isdigit()])
    assert list(rows[:, 0]) == [*range(1, 14), *range(11, 21)]
    assert rows[10:13].tobytes() == rows[13:16].tobytes()
    assert rows[-1, 1] == pytest.approx(diffused(20)[7:9, 9:11, 11:13].mean(), rel=1e-14)
    with h5py.File(tmp_path / "diffusion.h5") as file:
        assert np.array_equal(file["fields/u"], diffused(20))


def test_a_program_with_its_own_mpi_and_kokkos_uses_some_of_its_ranks(tmp_path):
    assert "3 ranks read 0.75 at z = 0.75" in output_of(tmp_path, 5, "bin/example-embedded")
