"""With its defaults, the wave app gives the right traces or refuses."""

import numpy as np
import pytest
from launch import App, expect_refused, optimised_only, rows_of
from traces import relative_error, ricker

LINE = """
[grid]
cells = [600, 1, 1]
upper = [6000, 1, 1]
periodic = [false, true, true]
[time]
end = 1.25
[wave]
speed = 2000
sources = [{ position = [2000, 0, 0], frequency = 15 }]
[probes]
points = [[4000, 0, 0]]
"""

PLANE = """
[grid]
cells = [100, 1, 100]
upper = [1000, 10, 1000]
periodic = [false, true, false]
[time]
end = 0.7
[wave]
speed = "z < 300 ? 1500 : 4500"
absorbing_cells = { all = 20, z_lower = 0 }
sources = [{ position = [400, 0, 200], frequency = 8 }]
[boundary]
z_lower = { dirichlet = 0 }
"""

SHALLOW = """
[grid]
cells = [68, 60, 36]
upper = [680, 600, 360]
[time]
end = 0.26
dt = 0.0005
[wave]
speed = 2000
sources = [{ position = [300, 300, 1], frequency = 15 }]
[boundary]
z_lower = { dirichlet = 0 }
[probes]
points = [[380, 300, 100]]
"""


def trace_of(wave, *changes):
    rows = rows_of(wave.run(*changes, "--overwrite", ranks=2, limit=800) / "probes.csv")
    return rows[:, 1], rows[:, 2]


def ricker_integral(time, frequency, delay):
    return (time - delay) * np.exp(-((np.pi * frequency * (time - delay)) ** 2))


def test_a_plane_wave_is_right_after_15_wavelengths(tmp_path):
    time, trace = trace_of(App("wave", tmp_path, LINE))
    assert relative_error(trace, 2000 / 2 * ricker_integral(time - 1, 15, 0.1)) < 0.02


@optimised_only
def test_so_is_a_circular_one(tmp_path):
    # The source sits in a corner, whose mirrors make it four.
    grid = "grid={cells=[240,100,1], upper=[2400,1000,1], periodic=[false,false,true]}"
    source = "wave.sources=[{position=[0,0,0], frequency=15}]"
    time, trace = trace_of(App("wave", tmp_path, LINE), grid, source, "probes.points=[[2000,0,0]]")
    angles = (np.arange(2000) + 0.5) / 1000
    exact = ricker(time[:, None] - np.cosh(angles), 15, 0.1).sum(axis=1) / 1000 / (2 * np.pi)
    assert relative_error(trace, 4 * exact) < 0.02


@optimised_only
def test_and_a_spherical_one(tmp_path):
    grid = "grid={cells=[230,72,72], upper=[2300,720,720]}"
    changes = ["wave.sources=[{position=[0,0,0], frequency=15}]", "probes.points=[[2000,0,0]]"]
    changes += ["time.end=1.2", "wave.precision=single", "output.checkpoint_every=0"]
    time, trace = trace_of(App("wave", tmp_path, LINE), grid, *changes)
    assert relative_error(trace, 8 * ricker(time - 1, 15, 0.1) / (4 * np.pi * 2000)) < 0.02


@pytest.mark.parametrize("place", [3000, 3001])
def test_a_source_on_a_layers_edge_has_its_strength(tmp_path, place):
    changes = ["wave.speed=x < 3000 ? 1500 : 4500", "probes.points=[[2400,0,0]]", "time.end=0.9"]
    source = f"wave.sources=[{{position=[{place},0,0], frequency=8}}]"
    time, trace = trace_of(App("wave", tmp_path, LINE), source, *changes)
    exact = ricker_integral(time - 0.4, 8, 1.5 / 8) / (1 / 1500 + 1 / 4500)
    assert np.abs(trace).max() == pytest.approx(np.abs(exact).max(), rel=0.01)


@pytest.mark.parametrize("first", ["[400,0,3]", "[433,0,299]"])
def test_source_and_receiver_can_change_places(tmp_path, first):
    wave = App("wave", tmp_path, PLANE)
    there, back = (
        trace_of(wave, f"wave.sources=[{{position={a}, frequency=8}}]", f"probes.points=[{b}]")[1]
        for a, b in ((first, "[617,0,302]"), ("[617,0,302]", first))
    )
    assert relative_error(there, back) < 0.01


@optimised_only
def test_a_source_just_below_a_free_surface_gives_the_direct_wave_less_its_image(tmp_path):
    wave = App("wave", tmp_path, SHALLOW)
    rows = rows_of(wave.run(ranks=2) / "probes.csv")
    exact = 0
    for sign, depth in ((1, 1), (-1, -1)):
        distance = np.hypot(80, 100 - depth)
        exact += sign * ricker(rows[:, 1] - distance / 2000, 15, 0.1) / (4 * np.pi * distance)
    assert relative_error(rows[:, 2], exact) < 0.01


def test_a_set_up_that_would_be_far_off_is_refused(tmp_path):
    cases = {
        "wave.sources=[{position=[400,0,200], frequency=100}]": "leaves 1.5 cells per wavelength",
        "wave.speed=2.0": "check the speed's unit",
        "wave.sources=[{position=[20,0,400], frequency=8}]": "the absorbing layer at x_lower",
        "probes.points=[[400,0,900]]": "probe at (400, 0, 900) in the layer at z_upper",
    }
    wave = App("wave", tmp_path, PLANE)
    expect_refused(wave, cases)
    wave.run("time.steps=1")
    expect_refused(wave, cases, "--restart", "--allow-changes", "time.steps=2")
