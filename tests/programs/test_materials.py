"""The heat app with a diffusivity that varies, a source, and its implicit and steady schemes."""

import csv

import h5py
import numpy as np
import pytest
from launch import (
    SOURCE,
    App,
    expect_refused,
    files_in,
    last_state,
    launch,
    optimised_only,
    refusal,
)

BAR = """
grid = { cells = [12, 10, 6], upper = [2, 1, 3] }
heat = { scheme = "steady", diffusivity = 1, report_fluxes = true }
boundary = { x_lower.dirichlet = 1, x_upper.dirichlet = 0 }
"""


@pytest.fixture
def bar(tmp_path):
    return App("heat", tmp_path, BAR)


def last_row(output):
    rows = list(csv.DictReader((output / "history.csv").read_text().splitlines()))
    return {name: float(value) for name, value in rows[-1].items()}


def test_layers_give_the_harmonic_mean_in_series_and_the_arithmetic_one_side_by_side(bar):
    means = {"x < 0.5": 1 / (0.25 / 1e4 + 0.75), "y < 0.3": 0.3 * 1e4 + 0.7}
    for layer, mean in means.items():
        row = last_row(bar.run(f"heat.diffusivity={layer} ? 1e4 : 1", "--overwrite", ranks=3))
        assert [row["flux_x_lower"], row["flux_x_upper"]] == pytest.approx(
            [-1.5 * mean, 1.5 * mean], rel=1e-8
        )
        assert row["step"] == row["flux_y_lower"] == row["flux_z_upper"] == 0


def test_what_a_source_brings_leaves_through_a_cooled_wall(bar):
    cooled = "boundary={z_upper.robin={a=2, b=1, g=600}}"
    row = last_row(
        bar.run(cooled, "heat.source=x", "heat.diffusivity=0.5", "grid.x=2*s^1.5", ranks=2)
    )
    assert row["flux_z_upper"] == pytest.approx(6, rel=1e-8)
    assert row["minimum"] > 300


def test_strong_robin_walls_are_solved_as_well_as_dirichlet_ones(bar):
    walls = "boundary={x_lower.robin={a=1, b=1e-9, g=301}, x_upper.robin={a=1, b=1e-9, g=300}}"
    row = last_row(bar.run(walls, "heat.diffusivity=random() < 0.2 ? 1e6 : 1"))
    assert row["flux_x_lower"] == pytest.approx(-row["flux_x_upper"], rel=1e-5)


def test_very_short_implicit_steps_still_move_the_heat(bar):
    changes = ["boundary={}", "heat.initial=cos(pi*x)", "time={steps=10, dt=1e-12}", "--overwrite"]
    peaks = [
        last_row(bar.run(*changes, f"heat.scheme={s}"))["maximum"] for s in ("explicit", "implicit")
    ]
    assert peaks[1] == pytest.approx(peaks[0], abs=1e-12)


def test_an_insulated_body_keeps_its_heat_or_has_no_steady_state(bar):
    insulated = ["boundary={}", "heat.initial=x"]
    assert last_row(bar.run(*insulated, "heat.source=y - 0.5"))["mean"] == pytest.approx(1)
    for diffusivity in (1, "1 + y"):
        long_steps = [
            "heat.scheme=implicit",
            "time={steps=3, dt=1e9}",
            f"heat.diffusivity={diffusivity}",
        ]
        row = last_row(bar.run(*insulated, *long_steps, "--overwrite"))
        assert [row["minimum"], row["maximum"]] == pytest.approx([1, 1], rel=1e-10)
    mistakes = {
        "heat.source=1": "no steady state, since the source and the walls heat",
        "heat.diffusivity=x - 1": "heat.diffusivity must be above 0 in every cell",
        "heat.diffusivity=0": "heat.diffusivity must be above 0",
        "heat.scheme=fast": '"explicit", "implicit", "steady"',
        "heat.scheme=implicit": "time.steps or time.end is missing",
    }
    expect_refused(bar, mistakes, *insulated, "--overwrite")


def test_a_steady_run_can_be_regridded_or_start_a_transient_but_not_be_changed(bar):
    coarse = bar.run("heat.source=1") / "checkpoint_000000000.h5"
    assert "steady run cannot go on" in refusal(
        bar.attempt("heat.source=2", "--restart", "--allow-changes"), 2
    )
    finer = bar.run(
        "heat.source=1", "grid.cells=[20,10,6]", "--restart", coarse, "--regrid", output="finer"
    )
    assert last_row(finer)["flux_x_upper"] == pytest.approx(4.5, rel=1e-8)
    transient = ["heat={diffusivity=1, source=1, initial=0}", "time.steps=5", "--allow-changes"]
    after = last_state(bar.run(*transient, "--restart", coarse, output="after"), "temperature")[0]
    assert after == pytest.approx(last_state(coarse.parent, "temperature")[0], abs=1e-9)


def test_implicit_steps_converge_at_second_order_to_what_explicit_ones_give(bar):
    changes = [
        "grid.cells=[8,4,2]",
        "heat.initial=1 - x/2",
        "heat.diffusivity=x < 1 ? 3 : 1 + y",
        "heat.source=z",
    ]
    changes += ["boundary.x_lower.dirichlet=cos(4*t)", "time.end=1", "--overwrite"]

    def state(scheme, dt):
        return last_state(
            bar.run(*changes, f"heat.scheme={scheme}", f"time.dt={dt}"), "temperature"
        )[0]

    reference = 2 * state("explicit", 1e-4) - state("explicit", 2e-4)
    errors = [abs(state("implicit", dt) - reference).mean() for dt in (0.02, 0.01)]
    assert np.log2(errors[0] / errors[1]) == pytest.approx(2, abs=0.2)


@pytest.mark.parametrize("scheme", ["heat.scheme=explicit", "time.dt=0.1"])
def test_a_run_has_the_same_bytes_on_any_split_and_across_a_restart(bar, scheme):
    changes = [
        "heat.scheme=implicit",
        scheme,
        "heat.initial=random()",
        "heat.diffusivity=random() < 0.3 ? 1e3 : 1",
    ]
    changes += ["output.checkpoint_every=2", "output.history_every=1"]
    whole = bar.run(*changes, "time.steps=4", output="whole")
    bar.run(*changes, "time.steps=2", ranks=6)
    assert files_in(bar.run(*changes, "time.steps=4", "--restart", ranks=2)) == files_in(whole)
    assert 0 <= last_row(whole)["minimum"] < last_row(whole)["maximum"] <= 1.1


@optimised_only
def test_the_grains_conduct_as_the_manual_says(tmp_path):
    config = SOURCE / "configs/grains.toml"
    assert launch(tmp_path, 2, "bin/halocart-heat", config).returncode == 0
    row = last_row(tmp_path / "out/grains")
    with h5py.File(SOURCE / "configs/grains.h5") as file:
        voxels = file["conductivity"][...].astype(float)
    in_series = np.mean(1 / np.mean(1 / voxels, axis=2))
    side_by_side = 1 / np.mean(1 / np.mean(voxels, axis=(0, 1)))
    assert in_series < row["flux_x_upper"] < side_by_side
    assert row["flux_x_lower"] == pytest.approx(-row["flux_x_upper"], rel=1e-8)
    assert f"{row['flux_x_upper']:.2f}" in (SOURCE / "docs/schemes.md").read_text()


@optimised_only
def test_the_implicit_example_converges_at_second_order(tmp_path):
    printed = launch(tmp_path, 2, "bin/example-implicit").stdout
    _, iterations, errors = np.loadtxt(printed.splitlines(), delimiter=",", skiprows=1).T
    assert np.log2(errors[1] / errors[2]) == pytest.approx(2, abs=0.1) and iterations.max() <= 15
