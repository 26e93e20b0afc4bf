"""The doctor, and the apps on the paths of a GPU build."""

import re

import numpy as np
import pytest
from launch import (
    BUILD,
    SMALL_RUNS,
    SOURCE,
    App,
    built_with,
    files_in,
    launch,
    refusal,
    small_app,
    tool,
)

with_device_paths = pytest.mark.skipif(
    not built_with("HALOCART_DEVICE_PATHS"), reason="the build has no device paths"
)


def test_the_doctor_passes_a_sound_machine_and_warns_of_shared_cores(tmp_path):
    result = tool(tmp_path, "doctor", ranks=3)
    assert result.returncode == 0, result.stdout + result.stderr
    for words in ["thread level  funneled", "HDF5", "Latency", "share cores", "Failures: 0"]:
        assert words in result.stdout
    sent = [line for line in result.stdout.splitlines() if line.startswith("Sending")]
    assert "1 bytes" in sent[0] and "16 MiB" in sent[-1] and all(" ok " in line for line in sent)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "fault, words",
    [
        ("corrupt", "FAILED: rank 1 got 1 wrong values"),
        ("stall", "stalled for 3 s in: Sending 16 KiB from host memory"),
    ],
)
def test_the_doctor_names_an_mpi_that_fails_past_the_eager_limit(
    tmp_path, monkeypatch, fault, words
):
    monkeypatch.setenv("FAULT", fault)
    monkeypatch.setenv("LD_PRELOAD", str(BUILD / "tests/libfaulty-mpi.so"), prepend=":")
    result = tool(tmp_path, "doctor", "--timeout", 3 if fault == "stall" else 50, ranks=2)
    assert result.returncode not in (0, 124) and words in result.stdout + result.stderr
    assert "FAILED" not in result.stdout.split("Sending 16 KiB")[0]


def test_the_doctor_fails_where_it_cannot_write(tmp_path):
    result = tool(tmp_path, "doctor", "--directory", "none")
    assert result.returncode == 1 and "FAILED: there is no such directory" in result.stdout


@with_device_paths
def test_the_doctor_sends_from_device_memory_both_ways(tmp_path, monkeypatch):
    monkeypatch.setenv("HALOCART_EMULATE_DEVICE", "1")
    monkeypatch.setenv("HALOCART_GPU_AWARE_MPI", "1")
    result = tool(tmp_path, "doctor", ranks=2)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "16 MiB from the device, staged" in result.stdout
    assert "16 MiB from the device, directly" in result.stdout
    # The ranks of a node take its devices in turn.
    assert re.findall(r"^ +(\d) .* an emulated device (\d)$", result.stdout, re.MULTILINE) == [
        ("0", "0"),
        ("1", "1"),
    ]


@with_device_paths
@pytest.mark.parametrize("name", SMALL_RUNS)
def test_an_app_writes_the_same_files_on_the_paths_of_a_gpu(tmp_path, monkeypatch, name):
    app, changes = small_app(name, tmp_path)
    on_cpu = files_in(app.run(*changes, output="cpu"))
    monkeypatch.setenv("HALOCART_EMULATE_DEVICE", "1")
    for aware, block, words in [("0", "64,8", "through pinned"), ("1", "4,3", "straight from")]:
        monkeypatch.setenv("HALOCART_GPU_AWARE_MPI", aware)
        monkeypatch.setenv("HALOCART_GPU_BLOCK", block)
        app.run(*changes, "time.steps=4", output=aware, ranks=2)
        out = app.run(*changes, "--restart", output=aware, ranks=4)
        assert f"on an emulated device, halos {words}" in app.printed
        assert files_in(out) == on_cpu


@with_device_paths
@pytest.mark.parametrize(
    "name, ranks, launches, fences, copies",
    [
        ("heat", 1, 3, 0, 0),  # walls, the stencil and the probes
        ("heat", 2, 8, 2, 0),  # and the rim, and an exchange for it and for the probes
        ("wave", 1, 4, 0, 1),  # a source too
        ("wave", 2, 9, 2, 1),
        ("flow", 2, 280, 42, 27),  # at most: the solver's iterations vary
    ],
)
def test_what_a_step_of_an_app_asks_of_the_device(
    tmp_path, monkeypatch, name, ranks, launches, fences, copies
):
    monkeypatch.setenv("HALOCART_EMULATE_DEVICE", "1")
    app, changes = small_app(name, tmp_path)
    changes += ["output.snapshot_every=0", "output.history_every=0", "time.check_every=0"]

    def counts(steps):
        app.run(*changes, f"time.steps={steps}", "--overwrite", ranks=ranks)
        line = re.search(r"On rank 0's device: (.*)", app.printed)[1]
        launched, fenced, timings, copied, allocated = map(int, re.findall(r"\d+", line))
        # The driver times a run of steps, whose length depends on the machine. Its samples take a
        # copy and another fence.
        return np.array([launched, fenced - 2 * timings, copied - timings, allocated])

    each = np.round((counts(192) - counts(64)) / 128)
    most = [launches, fences, copies, 0]
    assert all(each <= most) if name == "flow" else list(each) == most, each


WAITS = re.findall(r"^  (\w+), +///<", (SOURCE / "src/base/streams.hpp").read_text(), re.MULTILINE)


@with_device_paths
@pytest.mark.skipif(not built_with("HALOCART_SANITIZE"), reason="freed memory may seem sound")
@pytest.mark.parametrize("omitted", [*WAITS, None])
def test_each_wait_for_the_device_is_needed(tmp_path, monkeypatch, omitted):
    monkeypatch.setenv("HALOCART_EMULATE_DEVICE", "1")
    monkeypatch.setenv("HALOCART_TEST_RANKS", "2")
    monkeypatch.setenv("HALOCART_TEST_OMIT_WAIT", str([*WAITS, None].index(omitted)))
    result = launch(tmp_path, 2, "tests/mpi-tests", "--gtest_filter=Waits.*", limit=60)
    assert "[ RUN      ]" in result.stdout and result.returncode != 124
    assert (result.returncode == 0) == (omitted is None), result.stdout + result.stderr


def test_each_reason_to_wait_has_one_place():
    """So the test above leaves out each fence by itself."""
    code = "".join(path.read_text() for path in SOURCE.glob("src/**/*.cpp"))
    assert sorted(re.findall(r"Wait::(\w+)", code)) == sorted(WAITS) != []
    assert len(re.findall(r"[.:]fence\(\)", code)) == 1


def test_a_variable_that_makes_no_sense_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("HALOCART_GPU_AWARE_MPI", "yes")
    result = App("heat", tmp_path, (SOURCE / "configs/heat.toml").read_text()).attempt(ranks=2)
    assert "HALOCART_GPU_AWARE_MPI must be 0 or 1, but is 'yes'" in refusal(result, 2)
