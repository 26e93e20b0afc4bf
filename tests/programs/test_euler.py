"""halocart-euler against exact solutions."""

import runpy

import h5py
import numpy as np
import pytest
from launch import (
    SOURCE,
    App,
    expect_refused,
    files_in,
    last_state,
    optimised_only,
    refusal,
    rows_of,
)

EXACT = runpy.run_path(SOURCE / "benchmarks/shocks.py")
# A blast and a shear in a stretched box, with all three kinds of wall.
BOX = """
grid = { cells = [9, 8, 6], periodic = [false, false, true], y = "s * (1 + s) / 2" }
time.end = 0.1
boundary.x_upper = { kind = "outflow" }
probes = { points = [[0, 0.3, 0.5], [0.5, 0.5, 0.5]], interval = 0.01 }
output = { snapshot_interval = 0.04, history_interval = 0.025, checkpoint_interval = 0.05 }
[euler]
initial = { density = "1 + random()", pressure = 1, u = "sin(6 * z)", w = "x * y" }
blasts = [{ position = [0.4, 0.3, 0.1], energy = 0.2 }]
"""


def shipped(name, directory):
    return App("euler", directory, (SOURCE / f"configs/{name}.toml").read_text())


@pytest.mark.parametrize("axis", [0, *(pytest.param(n, marks=optimised_only) for n in (1, 2))])
def test_sods_tube_along_each_axis(tmp_path, axis):
    app = shipped("sod", tmp_path)
    name = "xyz"[axis]
    app.config.write_text(app.config.read_text().replace('"x <', f'"{name} <'))
    grid = [f"grid.cells={[400 if n == axis else 1 for n in range(3)]}"]
    grid += [f"grid.periodic={[n != axis for n in range(3)]}".lower()]
    q, time, centres = last_state(app.run(*grid), "q")
    assert time == 0.2
    assert np.abs(q[..., 0] - EXACT["sod_density"](centres[2 - axis], time)).mean() < 2e-3


@optimised_only
def test_the_blast_follows_sedovs_law(tmp_path):
    output = shipped("sedov", tmp_path).run("grid.cells=[32,32,32]", ranks=2)
    errors = []
    for path in sorted(output.glob("snapshot_*.h5"))[1:]:
        with h5py.File(path) as file:
            radius, _ = EXACT["blast_radii"](file["fields/q"][..., 0], 1.2)
            errors.append(radius / EXACT["sedov_radius"](file.attrs["time"]) - 1)
    assert errors == pytest.approx([0] * 4, abs=0.02)
    _, _, mass, energy, _ = rows_of(output / "history.csv").T
    assert mass == pytest.approx(1.2**3, rel=1e-14)
    assert energy == pytest.approx(0.125 + 1.2**3 * 1e-5 / 0.4, rel=1e-14)


def test_a_smooth_wave_converges_at_second_order(tmp_path):
    app = App("euler", tmp_path, "grid.periodic = [true, true, true]\ntime.end = 0.1\n")
    initial = "euler.initial={density='2 + sin(2*pi*x)', pressure=1, u=1}"
    errors = []
    for cells in (32, 64):
        q, _, (_, _, x) = last_state(
            app.run(initial, f"grid.cells=[{cells},1,1]", "--overwrite"), "q"
        )
        errors.append(np.abs(q[..., 0] - 2 - np.sin(2 * np.pi * (x - 0.1))).mean())
    assert np.log2(errors[0] / errors[1]) > 1.7


def test_closed_walls_keep_mass_and_energy_and_open_ones_let_a_wind_through(tmp_path):
    app = App("euler", tmp_path, BOX)
    output = app.run("boundary.x_upper.kind=reflecting")
    totals = rows_of(output / "history.csv")[:, 2:4]
    assert totals == pytest.approx(np.tile(totals[0], (5, 1)), rel=2e-15)
    header = (output / "probes.csv").read_text().split("\n")[0].split(",")
    assert not rows_of(output / "probes.csv")[:, header.index("velocity.x:p0")].any()
    wind = [
        "euler={initial={density=2, pressure=1, u=3, v=-0.5}}",
        "boundary={all={kind='outflow'}}",
    ]
    with h5py.File(max(app.run(*wind, "--overwrite").glob("snapshot_*"))) as file:
        assert file["fields/pressure"][...] == pytest.approx(1, rel=1e-13)
        assert np.abs(file["fields/velocity"][...] - [3, -0.5, 0]).max() < 1e-13


def test_gas_that_rushes_away_from_a_corner_keeps_a_pressure(tmp_path):
    app = App("euler", tmp_path, "grid = { cells = [16, 16, 1], periodic = [false, false, true] }")
    wind = ["euler.initial={density=1, pressure=0.4, u=10, v=10}", "time.end=0.15"]
    q, _, _ = last_state(
        app.run(*wind, "boundary={x_upper.kind='outflow', y_upper.kind='outflow'}"), "q"
    )
    assert 0 < q[..., 0].min() < 1e-2


def test_the_same_bytes_on_1_and_6_ranks_and_across_a_restart(tmp_path):
    app = App("euler", tmp_path, BOX)
    whole = files_in(app.run(output="whole"))
    assert files_in(app.run(ranks=6, output="six")) == whole
    app.run("time.steps=5", "output.keep=2", ranks=2)
    assert files_in(app.run("--restart", ranks=6)) == whole


def test_a_state_that_is_no_gas_is_refused(tmp_path):
    app = App("euler", tmp_path, BOX)
    cases = {
        "euler.gamma=1": "euler.gamma must be above 1",
        "euler.cfl=1.5": "euler.cfl is unstable",
        "euler.initial.pressure=x-0.5": "euler.initial.pressure must be above 0 everywhere",
        "euler.initial.density=0": "euler.initial.density must be above 0 everywhere",
        "euler.blasts=[{position=[2,0,0], energy=1}]": "position is (2, 0, 0), outside the domain",
        "boundary.x_upper.kind=open": '"outflow"',
        "time.dt=0.1": "unstable",
    }
    expect_refused(app, cases)
    torn = [
        "euler.initial={density=1, pressure=1e-12, u='1e4 * sin(9 * x)', v='1e4 * y'}",
        "euler.cfl=1",
    ]
    assert "no longer above 0" in refusal(app.attempt(*torn, ranks=2), 1)
