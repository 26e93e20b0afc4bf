"""What version 1.0.0 computed, this one computes, and the runs that it stored go on.

`released_bits.json` holds checksums of the results of 1.0.0, but for the changes that CHANGELOG.md
names. Change one only where other bits are meant. Never write `runs_v1` or `recorded_run`
again.
"""

import csv
import hashlib
import json
import math
import shutil

import h5py
import numpy as np
import pytest
from launch import SOURCE, App, files_in, refusal, rows_of

HERE = SOURCE / "tests/programs"
RECORDED = json.loads((HERE / "released_bits.json").read_text())


def checksum(values):
    return hashlib.sha256(np.ascontiguousarray(values).tobytes()).hexdigest()[:16]


def results_in(directory):
    """The arrays of a run: the fields in its HDF5 files, and the columns of its logs."""
    found = {}
    for path in sorted(directory.glob("*.h5")):
        with h5py.File(path) as file:
            found |= {f"{path.stem}/{name}": data[...] for name, data in file["fields"].items()}
    for path in sorted(directory.glob("*.csv")):
        names = next(csv.reader(path.read_text().splitlines()))
        for name, column in zip(names, rows_of(path).T, strict=True):
            found[f"{path.stem}/{name}"] = column
    return found


def checksum_of_maths():
    """IEEE 754 does not fix exp and pow, so another C library may round them differently."""
    return checksum([[math.exp(-n / 64), math.pow(n / 4096, 1.2)] for n in range(4096)])


def expect_recorded_bits(case, directory, uses_maths):
    if uses_maths and checksum_of_maths() != RECORDED["maths"]:
        pytest.skip("the C library's exp or pow is not the one of the record")
    found = {name: checksum(values) for name, values in results_in(directory).items()}
    assert found == RECORDED[case]


@pytest.mark.parametrize("case", sorted(path.stem for path in HERE.glob("released/*.toml")))
def test_results_have_the_bits_of_the_release(tmp_path, case):
    name = case.split("_")[0]
    app = App(name, tmp_path, (HERE / f"released/{case}.toml").read_text())
    expect_recorded_bits(case, app.run(ranks=2), uses_maths=name == "wave")


@pytest.mark.parametrize("case", ["heat_even", "wave_double", "wave_single"])
def test_so_have_steps_that_are_tiled_in_time(tmp_path, monkeypatch, case):
    monkeypatch.setenv("HALOCART_TIME_TILE", "3,5,0")
    name = case.split("_")[0]
    app = App(name, tmp_path, (HERE / f"released/{case}.toml").read_text())
    expect_recorded_bits(case, app.run(ranks=2, threads=2), uses_maths=name == "wave")


@pytest.mark.parametrize("name", ["heat", "wave", "flow"])
def test_a_stored_run_is_continued_and_keeps_its_output(tmp_path, name):
    shutil.copytree(HERE / "runs_v1" / name, tmp_path / "out")
    stored = files_in(tmp_path / "out")
    app = App(name, tmp_path, (HERE / f"runs_v1/{name}.toml").read_text())
    with h5py.File(tmp_path / "out/checkpoint_000000004.h5") as file:
        as_then = [] if name == "flow" else [f"time.dt={file['user'].attrs['halocart.dt']}"]
    as_then += ["wave.check_accuracy=false"] * (name == "wave")
    whole = app.run("time.steps=6", *as_then, output="whole")
    continued = app.run("time.steps=6", "--restart", ranks=2)
    assert "at step 4" in app.printed

    files = files_in(continued)
    assert files.keys() == files_in(whole).keys()
    for file, content in stored.items():
        if file.endswith(".csv"):
            assert files[file].startswith(content)
        elif "_0" in file:
            assert files[file] == content
    # This much holds with any C library. 1.0.0 gave a source in a varying medium another strength.
    found = results_in(continued)
    for array, values in results_in(whole).items() if name != "wave" else ():
        np.testing.assert_allclose(found[array], values, atol=1e-9)
    expect_recorded_bits(f"{name}_continued", continued, uses_maths=name != "flow")


def test_a_stored_run_with_a_record_and_an_hdf5_log_is_known_again(tmp_path):
    shutil.copytree(HERE / "recorded_run", tmp_path / "out")
    app = App("heat", tmp_path, (HERE / "runs_v1/heat.toml").read_text())
    assert "heat.initial is 7" in refusal(app.attempt("heat.initial=7", "--restart"), 2)
    continued, whole = app.run("time.steps=6", "--restart"), app.run("time.steps=6", output="whole")
    with h5py.File(continued / "probes.h5") as found, h5py.File(whole / "probes.h5") as expected:
        assert list(found["step"]) == list(range(7))
        np.testing.assert_allclose(found["time"], expected["time"], rtol=1e-12)
    assert not list(continued.glob("*.aside"))
