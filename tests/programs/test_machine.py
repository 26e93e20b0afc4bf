"""The doctor, and the apps on the paths of a GPU build."""

import pytest
from launch import BUILD, SOURCE, App, built_with, files_in, refusal, tool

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


@with_device_paths
@pytest.mark.parametrize(
    "name, config, own_changes",
    [
        ("heat", "heat", []),
        (
            "wave",
            "wave",
            ["wave.absorbing_cells=2", "wave.precision=double", "wave.check_accuracy=false"],
        ),
        ("flow", "cavity", ["grid.cells=[9,8,4]", "flow.initial.w=x*y", "flow.tolerance=1e-4"]),
    ],
)
def test_an_app_writes_the_same_files_on_the_paths_of_a_gpu(
    tmp_path, monkeypatch, name, config, own_changes
):
    app = App(name, tmp_path, (SOURCE / f"configs/{config}.toml").read_text())
    changes = ["grid.cells=[21,12,11]", "time.steps=9", "output.snapshot_every=4"]
    changes += ["output.snapshot_precision=single", "output.snapshot_stride=[2,1,3]", *own_changes]
    changes.append("output.keep=1")
    on_cpu = files_in(app.run(*changes, output="cpu"))
    monkeypatch.setenv("HALOCART_EMULATE_DEVICE", "1")
    for aware, block, words in [("0", "64,8", "through pinned"), ("1", "4,3", "straight from")]:
        monkeypatch.setenv("HALOCART_GPU_AWARE_MPI", aware)
        monkeypatch.setenv("HALOCART_GPU_BLOCK", block)
        app.run(*changes, "time.steps=4", output=aware, ranks=2)
        out = app.run(*changes, "--restart", output=aware, ranks=4)
        assert f"on an emulated device, halos {words}" in app.printed
        assert files_in(out) == on_cpu


def test_a_variable_that_makes_no_sense_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("HALOCART_GPU_AWARE_MPI", "yes")
    result = App("heat", tmp_path, (SOURCE / "configs/heat.toml").read_text()).attempt(ranks=2)
    assert "HALOCART_GPU_AWARE_MPI must be 0 or 1, but is 'yes'" in refusal(result, 2)
