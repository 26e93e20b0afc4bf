"""The `halocart` program."""

import csv
import re

import h5py
import numpy as np
import pytest
from launch import App, launch, refusal, tool
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOImage import vtkPNGReader

CONFIG = """
grid = { cells = [8, 5, 4], lower = [-1, 0, 0], upper = [1, 1, 2], y = [0, 0.1, 0.2, 0.4, 0.5, 1] }
time.steps = 3
heat = { diffusivity = 1, initial = "x + 4 * y + z^2" }
output = { snapshot_every = 3, snapshot_precision = "single" }
[probes]
points = [[-0.25, 0.4, 1]]
lines = [{ from = [-1, 0, 0], to = [1, 1, 2], count = 7 }]
file = "points.csv"
interpolation = "cubic"
"""
LAST = "out/checkpoint_000000003.h5"
FIRST = "out/snapshot_000000000.h5"


@pytest.fixture(scope="module")
def here(tmp_path_factory):
    heat = App("heat", tmp_path_factory.mktemp("tool"), CONFIG)
    (heat.directory / "points.csv").write_text('x,y,z,name\n0.1,0.2,0.3,"=a, ""b"""\n')
    heat.run(ranks=4)
    spike = "heat.initial=x + 4 * y + z^2 + (x > 0.8 && y < 0.1 && z > 1.5) / 4"
    heat.run(spike, output="other")
    assert launch(heat.directory, 2, "tests/scenarios", "mixed_checkpoint").returncode == 0
    with h5py.File(heat.directory / LAST) as file:
        place = file["fields/temperature"].id.get_offset()
    content = bytearray((heat.directory / LAST).read_bytes())
    content[place] ^= 1
    (heat.directory / "flipped.h5").write_bytes(content)
    return heat.directory


def test_inspect_shows_the_grid_and_the_ranges_on_any_number_of_ranks(here):
    printed = tool(here, "inspect", "mixed.h5").stdout
    for words in [
        "checkpoint at step 7, time 0.5",
        "grid: 5 x 4 x 3 cells",
        "y from 2 to 6, spacing 1, periodic",
        "user bins = [1, 2]",
        "field x: 6 x 4 x 3 values of float64 at location x_face",
        "mask from -2 to 0",
        "z[1].im from 3.5 to 5.5",
    ]:
        assert words in printed
    assert tool(here, "inspect", "mixed.h5", ranks=3).stdout == printed


def test_verify_judges_every_file(here):
    assert tool(here, "verify", LAST, FIRST, "mixed.h5", ranks=2).returncode == 0
    result = tool(here, "verify", "flipped.h5", "none.h5", "run.toml", LAST, ranks=2)
    lines = result.stdout.splitlines()
    assert result.returncode == 1
    for n, words in enumerate(["not match their checksum", "No such", "no HDF5", "is sound"]):
        assert words in lines[n]


@pytest.mark.parametrize(
    "arguments, status, words",
    [
        ([LAST, LAST], 0, "temperature: equal"),
        (
            [FIRST, "other/snapshot_000000000.h5"],
            1,
            "1 of 160 numbers differ; the largest difference is 0.25 at index (7, 0, 3), "
            "position (0.875, 0.05, 1.75): 4.1375 and 4.3875",
        ),
        ([FIRST, "other/snapshot_000000000.h5", "--tolerance", 0.25], 0, "0 of 160"),
        ([LAST, "out/snapshot_000000003.h5"], 1, "The files differ"),
        ([LAST, "out/snapshot_000000003.h5", "--tolerance", 1e-6], 0, "agree"),
        ([LAST, FIRST, "--tolerance", 1e-9], 1, "the steps are 3 and 0"),
        ([LAST, "mixed.h5"], 1, "the grids have 8 x 5 x 4 and 5 x 4 x 3 cells"),
    ],
)
def test_diff_says_how_much_and_where(here, arguments, status, words):
    result = tool(here, "diff", *arguments, ranks=2)
    assert result.returncode == status and words in result.stdout, result.stdout + result.stderr


def test_integers_of_64_bits_keep_every_digit(tmp_path):
    assert launch(tmp_path, 1, "tests/scenarios", "wide_integers").returncode == 0
    printed = tool(tmp_path, "diff", "wide0.h5", "wide1.h5").stdout
    assert printed.count("512 of 512 numbers differ; the largest difference is 1 at") == 2
    assert f"{2**64 - 1} and {2**64 - 2}" in printed and f"{1 - 2**63} and {2 - 2**63}" in printed
    assert f"high from {2**64 - 1} to {2**64 - 1}" in tool(tmp_path, "inspect", "wide0.h5").stdout


@pytest.mark.parametrize("ranks", [1, 4])
def test_probe_prints_the_digits_of_the_live_run(here, ranks):
    points = ["--at", "-0.25,0.4,1", "--line", "-1,0,0", "1,1,2", 7, "--points", "points.csv"]
    result = tool(here, "probe", LAST, "temperature", *points, ranks=ranks)
    header, *rows = csv.reader(result.stdout.splitlines())
    live = (here / "out/probes.csv").read_text().splitlines()[-1].split(",")[2:]
    assert header == ["name", "x", "y", "z", "temperature"]
    assert [row[-1] for row in rows] == live
    assert rows[-1][:4] == ['\'=a, "b"', "0.1", "0.2", "0.3"]


def test_a_large_field_is_checked_unless_the_user_declines(tmp_path):
    config = "grid.cells = [130, 130, 130]\ntime.steps = 0\nheat = { diffusivity = 1, initial = 1 }"
    path = App("heat", tmp_path, config).run(ranks=2) / "checkpoint_000000000.h5"
    with h5py.File(path, "r+") as file:
        file["fields/temperature"][0, 0, 0] = 2
    probe = ["probe", path, "temperature", "--at", "0.5,0.5,0.5"]
    assert "is damaged" in refusal(tool(tmp_path, *probe), 1)
    assert "is damaged" in refusal(tool(tmp_path, "plot", path, "temperature", "-o", "a.png"), 1)
    assert tool(tmp_path, *probe, "--no-verify").stdout.endswith("0.5,1\n")


def pixels_of(path):
    """The slice and the colour bar, with the first row at the bottom."""
    reader = vtkPNGReader()
    reader.SetFileName(str(path))
    reader.Update()
    width, height, _ = reader.GetOutput().GetDimensions()
    image = vtk_to_numpy(reader.GetOutput().GetPointData().GetScalars()).reshape(height, width, 3)
    coloured = np.ptp(image, axis=2) > 0
    columns = np.flatnonzero(coloured.any(axis=0))
    image = image[coloured.any(axis=1)]
    return image[:, columns[: np.argmax(np.diff(columns)) + 1]], image[:, columns[-1]]


def test_plot_puts_each_value_at_its_place_in_colours_of_even_lightness(here):
    result = tool(here, "plot", FIRST, "temperature", "--slice", "z=0.7", "-o", "a b.png", ranks=2)
    low, high = map(
        float, re.search(r"z = 0.75, t = 0, from (\S+) to (\S+)", result.stdout).groups()
    )
    assert (low, high) == pytest.approx((-0.875 + 0.2 + 0.5625, 0.875 + 3 + 0.5625), abs=1e-3)
    assert len(str(low)) < 10
    image, bar = pixels_of(here / "a b.png")
    assert image.shape == (320, 640, 3)
    for x, y, value in [(-0.9, 0.02, low), (0.6, 0.22, 0.625 + 1.2 + 0.5625), (0.9, 0.52, high)]:
        colour = image[int(y * 320), int((x + 1) * 320)].astype(int)
        level = np.argmin(np.abs(bar - colour).sum(axis=1)) / (len(bar) - 1)
        assert level == pytest.approx((value - low) / (high - low), abs=0.01)
    light = ((bar / 255 + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722]
    lightness = 116 * np.cbrt(light) - 16  # CIE L*
    assert np.abs(lightness - np.linspace(lightness[0], lightness[-1], len(bar))).max() < 3
    assert lightness[-1] - lightness[0] > 70


@pytest.mark.parametrize(
    "arguments, status, words",
    [
        ([], 2, "give a command"),
        (["inspect", "flipped.h5"], 1, "is damaged"),
        (["diff", LAST, "flipped.h5"], 2, "is damaged"),
        (["diff", LAST, LAST, "--tolerance", -1], 2, "0 or more"),
        (["probe", "flipped.h5", "temperature", "--at", "0,0,0"], 1, "is damaged"),
        (["probe", LAST, "T", "--at", "0,0,0"], 1, "has no field 'T', only 'temperature'"),
        (
            ["probe", LAST, "temperature", "--at", "0,0,0", "--at", "0,3,0"],
            1,
            "(0, 3, 0) is outside",
        ),
        (["probe", LAST, "temperature", "--at", "0,5,0,5,1"], 2, "needs a point as X,Y,Z"),
        (["probe", LAST, "temperature", "--line", "0,0,0", "1,1,1", "1e12"], 2, "count of points"),
        (["plot", LAST, "temperature", "--slice", "z=3", "-o", "a.png"], 1, "outside the domain"),
        (["plot", LAST, "temperature", "--slice", "0.5", "-o", "a.png"], 2, "such as z=0.5"),
        (["plot", LAST, "temperature", "-o", FIRST], 1, "ends in .png"),
        (["plot", LAST, "temperature", "-o", "a.pdf"], 1, "ends in .png"),
        (["plot", LAST, "temperature", "-o", "none/a.png"], 1, "No such file"),
    ],
)
def test_a_mistake_gives_one_message(here, arguments, status, words):
    assert words in refusal(tool(here, *arguments, ranks=2), status)


def test_plot_shows_only_what_a_partial_snapshot_has(tmp_path):
    (tmp_path / "points.csv").write_text("x,y,z\n0,0,0\n")
    App("heat", tmp_path, CONFIG).run("output.snapshot_stride=2", "output.snapshot_slice={y=0.3}")
    plot = ["plot", FIRST, "temperature", "-o", "a.png"]
    assert "at y = 0.3," in tool(tmp_path, *plot).stdout
    assert "only the slice at y = 0.3" in refusal(tool(tmp_path, *plot, "--slice", "y=0.9"), 1)
    assert "would be a line" in refusal(tool(tmp_path, *plot, "--slice", "x=0"), 1)
    App("heat", tmp_path, CONFIG).run("output.snapshot_stride=2", "--overwrite")
    assert "at z = 0.25," in tool(tmp_path, *plot, "--slice", "z=0.6").stdout
