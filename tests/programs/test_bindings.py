"""Programs in Fortran and C."""

import csv
import os
import re
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from launch import BUILD, SOURCE, built_with, files_in, is_sound, launch, tool

with_fortran = pytest.mark.skipif(
    not (BUILD / "tests/fortran-tests").exists(), reason="built without Fortran"
)


@pytest.fixture(params=["as built", *["emulated device"] * built_with("HALOCART_DEVICE_PATHS")])
def either_memory(request, monkeypatch):
    if request.param == "emulated device":
        monkeypatch.setenv("HALOCART_EMULATE_DEVICE", "1")


def output_of(directory, ranks, program, *arguments):
    result = launch(directory, ranks, program, *arguments)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@with_fortran
def test_the_fortran_module_and_its_files(tmp_path, either_memory):
    printed = output_of(tmp_path, 12, "tests/fortran-tests")
    assert re.search(r"^\d{3} checks, 0 failures$", printed, re.MULTILINE), printed
    k, j, i = np.mgrid[1:7, 0:8, 1:101]
    with h5py.File(tmp_path / "state.h5") as file:
        assert np.array_equal(file["fields/u"], i + 1000 * j + 10000 * k)
        assert [file["grid"][axis][-1] for axis in "xyz"] == [100, 8, 6]
        assert list(file["user"].attrs["seeds"]) == [4, 5]
    assert is_sound(tmp_path / "state.h5")
    assert "32021" in tool(tmp_path, "probe", "state.h5", "u", "--at", "20.5,2.5,2.5").stdout
    with h5py.File(tmp_path / "types.h5") as file:
        assert np.array_equal(file["fields/odd"], i % 2) and file["fields/even"].dtype == np.int8
        assert np.array_equal(file["fields/z"], (i + 1000 * j + 10000 * k) * (1 - 1j))

    for step in range(1, 5):
        with h5py.File(tmp_path / f"series/snapshot_{step:09}.h5") as file:
            u = file["fields/u"]
            assert (u.shape, u.dtype) == ((1, 8, 50), np.float32) and np.all(u[:] == step)
    assert "snapshot_000000004.h5" in (tmp_path / "series/snapshots.xdmf").read_text()
    header, *rows = csv.reader((tmp_path / "logs/probes.csv").read_text().splitlines())
    assert header == ["step", "time", "u:a,b", "u:c", "u:p2", "u:d", "u:e"]
    assert [row[:3] for row in rows] == [["1", "0.5", "1"], ["2", "1", "2"], ["3", "1.5", "-1"]]
    # MPI_Finalize has completed these two.
    with h5py.File(tmp_path / "logs/probes.h5") as file:
        assert np.array_equal(file["fields/u"], np.outer(range(1, 5), np.ones(5)))
    with h5py.File(tmp_path / "background.h5") as file:
        assert np.all(file["fields/u"][:] == 3)
    assert tool(tmp_path, "verify", "logs/probes.h5", "background.h5").returncode == 0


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


@pytest.mark.parametrize("language", ["c", pytest.param("fortran", marks=with_fortran)])
def test_an_existing_code_probes_and_restarts_on_another_split(tmp_path, language, either_memory):
    program = f"bin/example-diffusion-{language}"
    lines = output_of(tmp_path, 8, program, "13") + output_of(tmp_path, 5, program, "20")
    rows = np.loadtxt([line for line in lines.splitlines() if line[:1].isdigit()])
    assert list(rows[:, 0]) == [*range(1, 14), *range(11, 21)]
    assert rows[10:13].tobytes() == rows[13:16].tobytes()
    assert rows[-1, 1] == pytest.approx(diffused(20)[7:9, 9:11, 11:13].mean(), rel=1e-14)
    with h5py.File(tmp_path / "diffusion.h5") as file:
        assert np.array_equal(file["fields/u"], diffused(20))


def numbers_in(printed):
    return np.loadtxt([line for line in printed.splitlines() if line.strip()[:1].isdigit()])


@with_fortran
def test_three_calls_give_a_code_the_same_bits_on_any_ranks(tmp_path):
    def run(ranks, *arguments):
        rows = numbers_in(output_of(tmp_path, ranks, "bin/example-charges", *arguments))
        return rows, (tmp_path / "charges.h5").read_bytes()

    rows, saved = run(1)
    for ranks in (6, 12):
        other_rows, other_saved = run(ranks)
        assert np.array_equal(other_rows, rows) and other_saved == saved
    assert rows[:, 1] == pytest.approx(rows[0, 1], rel=1e-14) and all(np.diff(rows[:, 2]) < 0)
    own_rows, own_saved = run(2, "own")
    assert own_rows == pytest.approx(rows, rel=1e-9) and own_saved != run(1, "own")[1]


@with_fortran
def test_a_code_that_overlaps_its_exchange_restarts_with_its_mask_and_log(tmp_path):
    for name, counts in [("one", (1, 1)), ("several", (6, 4))]:
        (tmp_path / name).mkdir()
        for ranks in counts:
            output_of(tmp_path / name, ranks, "bin/example-overlap")
    assert files_in(tmp_path / "one/out") == files_in(tmp_path / "several/out")
    steps = np.loadtxt(tmp_path / "one/out/probes.csv", delimiter=",", skiprows=1)[:, 0]
    assert list(steps) == list(range(1, 81))

    j, i = np.mgrid[0:34, 0:50]
    fluid = ((i % 8 > 2) | (j % 8 > 2)) & (i % 49 > 0) & (j % 33 > 0)
    u = 1.0 * (i < 20)
    shifts = [(1, 0), (-1, 0), (1, 1), (-1, 1)]
    for _ in range(80):
        u += 0.2 * fluid * sum(np.roll(fluid, *s) * (np.roll(u, *s) - u) for s in shifts)
    with h5py.File(tmp_path / "several/out/state.h5") as file:
        assert file["fields/u"][0] == pytest.approx(u[1:-1, 1:-1], abs=1e-13)


def compiler(language):
    cache = (BUILD / "CMakeCache.txt").read_text()
    path = re.search(r"^MPI_CXX_COMPILER:\w+=(.*)", cache, re.MULTILINE)[1]
    return re.sub(r"mpic(xx|\+\+)", language, path)


@with_fortran
def test_a_makefile_links_an_installation_in_one_line(tmp_path):
    prefix = tmp_path / "prefix"
    subprocess.run(["cmake", "--install", BUILD, "--prefix", prefix], check=True)
    project = shutil.copytree(prefix / "share/halocart/examples/existing_code", tmp_path / "code")
    environment = os.environ | {"PKG_CONFIG_PATH": str(next(prefix.rglob("pkgconfig")))}
    make = [
        "make",
        f"FC={compiler('mpifort')}",
        f"CC={compiler('mpicc')}",
        "diffusion",
        "diffusion-c",
    ]
    subprocess.run(make, cwd=project, env=environment, check=True)
    shutil.rmtree(prefix / "bin")
    assert numbers_in(output_of(project, 2, project / "diffusion", "10"))[-1, 0] == 10
    assert numbers_in(output_of(project, 3, project / "diffusion-c", "12"))[0, 0] == 11


def test_a_c_status_that_is_ignored_draws_a_warning():
    header = (SOURCE / "include/halocart/halocart.h").read_text()
    assert not re.search(r"^halocart_status ", header, re.MULTILINE)
    code = "#include <halocart/halocart.h>\nvoid f(void) { halocart_exchange_halos(0, 0); }\n"
    command = [compiler("mpicc"), f"-I{SOURCE}/include", "-xc", "-c", "-", "-o", os.devnull]
    result = subprocess.run(command, input=code, capture_output=True, text=True, check=True)
    assert "-Wunused-result" in result.stderr


def test_a_program_with_its_own_mpi_and_kokkos_uses_some_of_its_ranks(tmp_path):
    assert "3 ranks read 0.75 at z = 0.75" in output_of(tmp_path, 5, "bin/example-embedded")
