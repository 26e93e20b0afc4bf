"""Runs that version 1.0 has written go on in this one. Never write `runs_v1` again."""

import shutil

import h5py
import numpy as np
import pytest
from launch import SOURCE, App, files_in, rows_of

RUNS = SOURCE / "tests/programs/runs_v1"


def datasets_in(path):
    with h5py.File(path) as file:
        return {name: dataset[...] for name, dataset in file["fields"].items()}


@pytest.mark.parametrize("name", ["heat", "wave", "flow"])
def test_a_stored_run_is_continued_and_keeps_its_output(tmp_path, name):
    shutil.copytree(RUNS / name, tmp_path / "out")
    stored = files_in(tmp_path / "out")
    app = App(name, tmp_path, (RUNS / f"{name}.toml").read_text())
    whole = app.run("time.steps=6", output="whole")
    continued = app.run("time.steps=6", "--restart", ranks=2)
    assert "at step 4" in app.printed

    files = files_in(continued)
    assert files.keys() == files_in(whole).keys()
    for file, content in stored.items():
        if file.endswith(".csv"):
            assert files[file].startswith(content)
        elif "_0" in file:
            assert files[file] == content
    # Another build may have another sine.
    for file in files:
        if file.endswith(".csv"):
            np.testing.assert_allclose(rows_of(continued / file), rows_of(whole / file), atol=1e-9)
        elif file.endswith(".h5"):
            found = datasets_in(continued / file)
            for field, values in datasets_in(whole / file).items():
                np.testing.assert_allclose(found[field], values, atol=1e-9)
