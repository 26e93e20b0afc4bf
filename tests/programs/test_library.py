"""Whole programs on the library: how they fail, what they write, and the examples."""

import os

import h5py
import numpy as np
import pytest
from launch import built_with, is_sound, launch, optimised_only


@pytest.mark.parametrize(
    "scenario, words",
    [
        ("lone_exception", "caught: trouble on one rank"),
        ("different_points", "robes"),
        ("wrong_count", "average got 2 numbers, but needs 1"),
        ("late_slip", "stencil 'late' reads 'u' at offset (1, 1, 0), outside its shape star(1)"),
        ("late_slip_in_tiles", "pass update(next)"),
        ("late_amounts", "every rank must pass all amounts"),
        ("lone_modify", "its halo exchange is out of step"),
        ("no_runtime", "make a halocart::Runtime first"),
        ("lone_exception_while_writing", "ended a BackgroundWriter on this rank, but not"),
    ],
)
def test_a_failure_ends_the_job_with_its_message(tmp_path, scenario, words):
    result = launch(tmp_path, 2, "tests/scenarios", scenario, limit=60)
    assert result.returncode in (1, 3, 9) and words in result.stderr, result.stderr


def test_with_halocart_check_a_late_slip_is_an_error_on_all_ranks(tmp_path, monkeypatch):
    monkeypatch.setenv("HALOCART_CHECK", "1")
    result = launch(tmp_path, 2, "tests/scenarios", "late_slip")
    assert result.returncode == 3 and result.stderr.count("caught: stencil 'late' reads") == 2


def test_an_error_on_all_ranks_ends_the_job_in_order(tmp_path):
    result = launch(tmp_path, 3, "tests/scenarios", "shared_exception")
    assert result.returncode == 3 and result.stderr.count("caught: point 0") == 3
    assert "but not the others" not in result.stderr


def test_handles_may_outlive_an_mpi_and_kokkos_that_the_program_owns(tmp_path):
    result = launch(tmp_path, 2, "tests/scenarios", "embedded")
    assert (result.returncode, result.stdout.split()) == (0, ["1", "1"]), result.stderr


def test_a_program_without_threads_may_use_hdf5_while_a_checkpoint_is_under_way(tmp_path):
    result = launch(tmp_path, 2, "tests/scenarios", "beside_hdf5")
    assert result.stdout.split() == ["1", "262144"] * 2, result.stderr
    assert (tmp_path / "later.h5").read_bytes() == (tmp_path / "usual.h5").read_bytes()


def test_h5py_reads_a_checkpoint_and_numpy_gives_its_checksums(tmp_path):
    assert launch(tmp_path, 4, "tests/scenarios", "mixed_checkpoint").returncode == 0
    path = tmp_path / "mixed.h5"
    assert is_sound(path)
    with h5py.File(path, "r+") as file:
        names = ("format", "format_version", "kind", "step", "time")
        assert [file.attrs[name] for name in names] == [b"halocart", 1, b"checkpoint", 7, 0.5]
        assert list(file["grid/y"]) == [2, 3, 4, 5, 6]
        assert list(file["grid"].attrs["periodic"]) == [0, 1, 0]
        assert file["fields/x"].attrs["location"] == b"x_face"
        assert np.array_equal(file["fields/x"], np.broadcast_to(np.arange(1, 7), (3, 4, 6)))
        assert file["fields/z"].shape == (3, 4, 5, 2)
        assert list(file["fields/z"][2, 1, 0]) == [3.5, 3.5 + 5.5j]
        assert file["fields/mask"][2, 0, 0] == -2
        assert file["user"].attrs["note"].decode() == "naïve"
        assert list(file["walls"]) == ["x", "z"] and list(file["walls/x"]) == ["z_lower"]
        assert np.array_equal(file["walls/x/z_lower"], np.broadcast_to(np.arange(4, 10), (1, 4, 6)))
        assert list(file["walls/z/x_upper"].attrs["conditions"]) == [0, 1]
        assert list(file["walls/z/x_upper"][0, 0, 0]) == [0, 1 + 2j]
        file["fields/mask"][0, 0, 0] = 1
    assert not is_sound(path)


@optimised_only
def test_the_heat_example_cools_the_middle_at_the_rate_of_its_parabola(tmp_path):
    result = launch(tmp_path, 2, "bin/example-heat")
    assert result.returncode == 0, result.stderr
    # Away from the walls each step takes 0.1 * 2 h^2, and interpolation another h^2 / 4.
    assert float(result.stdout.split()[0]) == pytest.approx(0.25 - 200.25 / 128**2, abs=1e-7)
    assert is_sound(tmp_path / "heat.h5")


def test_tracers_come_back_within_the_midpoint_rules_error(tmp_path):
    result = launch(tmp_path, 4, "bin/example-tracers")
    assert result.returncode == 0, result.stderr
    dt = 2 * np.pi / 200
    expected = 0.9 * abs((1 + 1j * dt - dt**2 / 2) ** 200 - 1)
    assert float(result.stdout.split()[-1]) == pytest.approx(expected, rel=0.01)


@optimised_only
def test_a_metal_box_rings_at_its_resonances_on_any_split(tmp_path):
    alone, split = (launch(tmp_path, ranks, "bin/example-maxwell").stdout for ranks in (1, 4))
    modes = np.array([(1, 1, 0), (2, 1, 0), (1, 1, 1), (1, 2, 0)]) / (1, 0.75, 0.5)
    found = np.array(alone.splitlines()[1:], float)
    assert found == pytest.approx(np.linalg.norm(modes, axis=1) / 2, rel=0.003)
    assert split == alone


@pytest.mark.skipif(not built_with("HALOCART_ALL_BENCHMARKS"), reason="it is not built")
def test_the_benchmarks_loops_compute_what_halocart_does(tmp_path):
    result = launch(tmp_path, 2, "bin/benchmark-heat", "32", "1")
    assert result.returncode == 0 and "MDRangePolicy" in result.stdout, result.stderr


@pytest.mark.skipif("HALOCART_LARGE_TESTS" not in os.environ, reason="needs 5 GiB")
def test_more_than_two_to_the_31_values_are_scattered_and_gathered(tmp_path):
    result = launch(tmp_path, 2, "tests/scenarios", "huge_transfer", limit=600)
    assert result.stdout == f"{1301**3} values, 0 wrong\n", result.stderr


@pytest.mark.skipif("HALOCART_LARGE_TESTS" not in os.environ, reason="needs 3 GiB, on disk too")
def test_one_rank_writes_and_reads_more_than_two_gibibytes(tmp_path):
    result = launch(tmp_path, 1, "tests/scenarios", "huge_checkpoint", limit=600)
    assert result.stdout == "0 wrong\n", result.stderr
    with h5py.File(tmp_path / "huge.h5") as file:
        assert file["fields/u"].nbytes > 2**31
        assert file["fields/u"][-1, -1, -1] == 701 * 699 * 690 - 1
    (tmp_path / "huge.h5").unlink()
