"""`halocart plot` of logs and lines, and components by their names in the tool and in VTK."""

import re

import h5py
import numpy as np
import pytest
from launch import SOURCE, App, refusal, rows_of, tool
from test_snapshots import seen_by_vtk
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOImage import vtkPNGReader

STATE = "out/snapshot_000000004.h5"


@pytest.fixture(scope="module")
def here(tmp_path_factory):
    app = App("euler", tmp_path_factory.mktemp("plots"), (SOURCE / "configs/sod.toml").read_text())
    changes = ["grid.cells=[8,2,2]", "time.steps=4", "output.snapshot_every=4", "euler.initial.u=x"]
    app.run(*changes)
    app.run(*changes, "probes.format=hdf5", output="hdf5")
    return app.directory


def plot(directory, *arguments, ranks=1):
    """What it printed, and the pixels of the picture with its first row at the bottom."""
    result = tool(directory, "plot", *arguments, "-o", "a.png", ranks=ranks)
    assert result.returncode == 0, result.stderr
    reader = vtkPNGReader()
    reader.SetFileName(str(directory / "a.png"))
    reader.Update()
    width, height, _ = reader.GetOutput().GetDimensions()
    pixels = vtk_to_numpy(reader.GetOutput().GetPointData().GetScalars())
    return result.stdout, pixels.reshape(height, width, 3).copy()


def curve_in(pixels):
    """The height of a lone curve in each column of its frame, from 0 to 1; NaN in a gap."""
    black = pixels.max(axis=2) == 0
    rows, columns = np.flatnonzero(black.sum(axis=1) > 500), np.flatnonzero(black.sum(axis=0) > 300)
    inside = np.ptp(pixels[rows[0] : rows[-1] + 1, columns[0] : columns[-1]], axis=2) > 0
    with np.errstate(invalid="ignore"):
        return np.linspace(0, 1, len(inside)) @ inside / inside.sum(axis=0)


def test_a_log_is_drawn_against_its_times_with_gaps_where_it_is_not_finite(tmp_path):
    rows = [
        "step,time,other,a",
        "0,0,9,1",
        "1,2,9,100",
        "# a note",
        "2,3,9,10",
        "3,3.5,9,nan",
        "4,4,9,1",
    ]
    (tmp_path / "history.csv").write_text("\ufeff" + "\r\n".join(rows) + "\r\n5,40")
    printed, pixels = plot(tmp_path, "history.csv", "a", "--range", 0, 200, ranks=2)
    assert "time from 0 to 4\n  a from 1 to 100" in printed
    assert curve_in(pixels)[[160, 320, 400]] == pytest.approx([0.2525, 0.5, 0.275], abs=0.006)
    assert np.isnan(curve_in(pixels)[490:630]).all()
    _, pixels = plot(tmp_path, "history.csv", "a", "--log", "--range", 0.1, 1000)
    assert curve_in(pixels)[[160, 320, 400]] == pytest.approx([0.5, 0.75, 0.625], abs=0.006)


@pytest.mark.parametrize("ends", ["-1e308,1.7e308", "0,0", "1,1.0000000000000002", "5e-324,1e-320"])
def test_extreme_values_still_give_a_curve(tmp_path, ends):
    rows = [f"{n},{n},{value}\n" for n, value in enumerate(ends.split(","))]
    (tmp_path / "history.csv").write_text("step,time,a\n" + "".join(rows))
    assert np.isfinite(curve_in(plot(tmp_path, "history.csv")[1])).all()


def test_both_kinds_of_probe_log_give_the_same_curves(here):
    from_csv = plot(here, "out/probes.csv", "density:p1", "pressure")
    from_hdf5 = plot(here, "hdf5/probes.h5", "density:p1", "pressure")
    assert re.findall(r"^  (\S+) from", from_csv[0], re.MULTILINE) == ["pressure", "q.density"]
    assert sorted(from_csv[0].split("\n")[1:]) == sorted(from_hdf5[0].split("\n")[1:])
    column = rows_of(here / "out/probes.csv")[:, 5]
    assert f"q.density from {column.min()} to {column.max()}" in from_csv[0]
    one = [plot(here, log, "pressure")[1][:-30] for log in ("out/probes.csv", "hdf5/probes.h5")]
    assert np.array_equal(*one)


def test_a_field_is_drawn_along_a_line(here):
    line = ["--line", "0.2,0.5,0.5", "0.7,0.5,0.5", "--range", 0, 1]
    printed, pixels = plot(
        here, "out/snapshot_000000000.h5", "velocity", "--component", "x", *line, ranks=3
    )
    assert "x from 0.2 to 0.7" in printed
    assert curve_in(pixels) == pytest.approx(np.linspace(0.2, 0.7, 640), abs=0.006)


def test_a_component_goes_by_its_name_everywhere(here):
    with h5py.File(here / STATE) as file:
        q, time = file["fields/q"][...], file.attrs["time"]
    probed = tool(here, "probe", STATE, "energy", "--at", "0.3125,0.25,0.25").stdout
    assert probed == f"x,y,z,q.energy\n0.3125,0.25,0.25,{q[0, 0, 2, 4]}\n"
    assert f"q.density from {q[..., 0].min()} to" in tool(here, "inspect", STATE).stdout
    start = "out/snapshot_000000000.h5"
    assert (
        "q.momentum_z: equal" in tool(here, "diff", STATE, start, "--field", "q.momentum_z").stdout
    )
    with h5py.File(here / start) as file:
        largest = abs(file["fields/q"][..., 4] - q[..., 4]).max()
    assert (
        f"largest difference is {largest} at"
        in tool(here, "diff", STATE, start, "--field", "energy").stdout
    )
    assert "q.momentum_x at z" in plot(here, STATE, "q[1]")[0]
    arrays = seen_by_vtk(here / "out/snapshots.xdmf", time)
    assert np.array_equal(arrays["q.energy"][0][..., 0], q[..., 4])
    assert np.array_equal(arrays["velocity.x"][0][..., 0], arrays["velocity"][0][..., 0])


@pytest.mark.parametrize(
    "arguments, status, words",
    [
        (["out/history.csv", "mas"], 1, "has no 'mas'; it has 'mass', 'energy'"),
        (["out/probes.csv", "--slice", "z=0"], 2, "is a log"),
        (["none.csv"], 1, "No such file"),
        (["semicolons.csv"], 1, "does not start with step,time"),
        (["short.csv"], 1, "short.csv:2: it has 2 cells, but the header has 3"),
        ([STATE], 2, "needs the name of one field"),
        ([STATE, "q", "--component", "rho"], 1, "only 0 to 4: 'density'"),
        ([STATE, "q", "--line", "0,0,0", "2,0,0"], 1, "outside the domain"),
        ([STATE, "q", "--line", "0,0,0", "0,0,0"], 2, "two different points"),
    ],
)
def test_a_mistake_gives_one_message(here, arguments, status, words):
    (here / "semicolons.csv").write_text("step;time;a\n0;0;1\n")
    (here / "short.csv").write_text("step,time,a\n0,0\n")
    assert words in refusal(tool(here, "plot", *arguments, "-o", "b.png", ranks=2), status)
    assert not (here / "b.png").exists()
