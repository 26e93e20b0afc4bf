"""The lattice-Boltzmann example."""

import os
import re

import h5py
import numpy as np
import pytest
from launch import BUILD, SOURCE, App, files_in, optimised_only, rows_of


@pytest.fixture
def pores(tmp_path):
    app = App("pores", tmp_path, (SOURCE / "examples/permeability.toml").read_text())
    app.program = "bin/example-permeability"
    return app


def permeability(app, *changes, **options):
    output = app.run(*changes, "--overwrite", **options)
    assert "finished the run" in app.printed
    return rows_of(output / "history.csv")[-1, 2]


def test_poiseuille_flow_converges_at_second_order(pores):
    errors = []
    for n in (4, 8, 16):
        channel = [f"grid.cells=[1,{n},1]", f"grid.upper=[{1 / n},1,{1 / n}]", "pores.solid=0"]
        found = permeability(pores, *channel, "grid.periodic=[true,false,true]")
        errors.append(found * 12 - 1)
    assert np.log2(np.array(errors[:-1]) / errors[1:]) == pytest.approx([2, 2], abs=0.01)


def test_a_voxel_image_of_a_square_duct_gives_the_same_bytes_on_any_split(pores):
    voxels = np.full((12, 12, 4), 255, np.uint8)
    voxels[1:11, 1:11] = 0
    with h5py.File(pores.directory / "duct.h5", "w") as file:
        file["voxels"] = voxels
    duct = ["grid.cells=[4,12,12]", "grid.upper=[4,12,12]", "pores.tolerance=1e-4"]
    duct += ["pores.solid={file='duct.h5', dataset='voxels'}"]
    # A square duct of the side a carries 0.035144 a^4 for each unit of force over viscosity.
    assert permeability(pores, *duct) == pytest.approx(0.035144 * 10**4 / 12**2, rel=0.015)
    assert files_in(pores.run(*duct, ranks=4, output="four")) == files_in(pores.directory / "out")


@optimised_only
def test_touching_spheres_have_the_drag_of_the_literature(pores):
    # Zick and Homsy, 1982: 42.1 times that of a lone sphere.
    assert permeability(pores, ranks=2) == pytest.approx(1 / (6 * np.pi * 0.5 * 42.1), rel=0.05)


def test_a_step_sends_what_streams_across_faces_and_edges(pores, monkeypatch):
    preloaded = f"{os.environ.get('LD_PRELOAD', '')} {BUILD}/tests/libsent-bytes.so"
    monkeypatch.setenv("LD_PRELOAD", preloaded)
    sent = []
    for steps in (2, 5):
        pores.run(
            "grid.cells=[8,8,8]",
            "grid.ranks=[2,2,2]",
            f"time.steps={steps}",
            "--overwrite",
            ranks=8,
        )
        sent.append(sum(map(int, re.findall(r"sent (\d+) bytes", pores.printed))))
    # Of 19 velocities, 5 cross a face and 1 an edge.
    assert (sent[1] - sent[0]) / 3 / 8 == 8 * (6 * 4 * 4 * 5 + 12 * 4 * 1)
