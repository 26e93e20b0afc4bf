"""--restart FILE --regrid."""

import numpy as np
import pytest
from launch import SOURCE, App, attempt_each, files_in, last_state, refusal, rows_of

FINE = "grid.cells=[24,20,16]"


def shipped(name, config, directory):
    return App(name, directory, (SOURCE / f"configs/{config}.toml").read_text())


def regrid_from(output):
    return ["--restart", max(output.glob("checkpoint_*.h5")), "--regrid"]


@pytest.fixture
def heat(tmp_path):
    app = shipped("heat", "heat", tmp_path)
    app.coarse = app.run("grid.cells=[12,12,12]", "time.end=0.01", output="coarse")
    return app


def test_heat_goes_on_with_its_mean_and_a_step_for_the_finer_cells(heat):
    before = files_in(heat.coarse)
    output = heat.run(FINE, "time.end=0.02", "output.history_every=1", *regrid_from(heat.coarse))
    assert "resampled to this grid" in heat.printed and files_in(heat.coarse) == before
    first, last = rows_of(output / "history.csv")[0], rows_of(heat.coarse / "history.csv")[-1]
    assert first[[0, 1, 4]] == pytest.approx(last[[0, 1, 4]], rel=1e-14)
    temperature, time, centres = last_state(output, "temperature")
    exact = np.prod(np.sin(np.pi * np.array(centres)), axis=0) * np.exp(-3 * np.pi**2 * time)
    assert abs(temperature - exact).max() < 0.01


def test_it_gives_the_same_bytes_on_any_split_and_ordinary_restarts_follow(heat):
    whole = heat.run(
        FINE, "time.steps=30", "output.keep=1", *regrid_from(heat.coarse), output="whole"
    )
    heat.run(FINE, "time.steps=20", "output.keep=1", *regrid_from(heat.coarse), ranks=6)
    assert files_in(
        heat.run(FINE, "time.steps=30", "output.keep=1", "--restart", ranks=2)
    ) == files_in(whole)


def test_what_cannot_be_meant_is_refused_and_changes_nothing(heat):
    before = files_in(heat.coarse)
    regrid = regrid_from(heat.coarse)
    cases = {
        "give --restart FILE --regrid": heat.words(FINE, *regrid[:2]),
        "--regrid needs --restart FILE": heat.words(FINE, "--restart", "--regrid"),
        "is an input of this run": heat.words(FINE, *regrid, output="coarse"),
        "is for another domain": heat.words(FINE, "grid.upper=[2,1,1]", *regrid),
        "heat.diffusivity is 2": heat.words(FINE, "heat.diffusivity=2", *regrid),
    }
    for words, result in zip(cases, attempt_each(heat, cases.values()), strict=True):
        assert result.returncode != 0 and words in refusal(result, result.returncode)
    assert files_in(heat.coarse) == before and not (heat.directory / "out").exists()


def test_a_flow_is_free_of_divergence_on_its_new_grid(tmp_path):
    flow = shipped("flow", "cavity", tmp_path)
    coarse = flow.run("grid.cells=[12,12,1]", "time.steps=20", output="coarse")
    output = flow.run(
        "grid.cells=[20,28,1]",
        "time.steps=22",
        "output.history_every=1",
        *regrid_from(coarse),
        ranks=2,
    )
    history = rows_of(output / "history.csv")
    assert history[:, 4].max() < 1e-8
    assert history[0, 2] == pytest.approx(rows_of(coarse / "history.csv")[-1, 2], rel=0.15)


def test_a_blast_in_cold_gas_keeps_its_mass_and_energy_and_a_pressure(tmp_path):
    euler = shipped("euler", "sedov", tmp_path)
    coarse = euler.run("grid.cells=[8,8,8]", "time.end=0.1", output="coarse")
    output = euler.run("grid.cells=[14,13,12]", "time.end=0.101", *regrid_from(coarse))
    totals = [rows_of(path / "history.csv")[-1, 2:4] for path in (output, coarse)]
    assert totals[0] == pytest.approx(totals[1], rel=1e-14)


def test_a_wave_keeps_its_step_and_is_refused_where_that_is_unstable(tmp_path):
    wave = App("wave", tmp_path, "time.steps = 2\nwave.speed = 1\n")
    regrid = regrid_from(wave.run("grid.cells=[8,8,8]", output="coarse"))
    wave.run("grid.cells=[12,12,12]", "time.steps=4", *regrid)
    for step in ("time.steps=4", "time.dt=0.001"):
        attempt = wave.attempt("grid.cells=[24,24,24]", step, *regrid, output="finer")
        assert "unstable; give the run that writes it a time.dt" in refusal(attempt, 2)


def test_the_new_state_is_saved_even_by_a_run_without_checkpoints(heat):
    heat.run(FINE, "time.steps=20", "output.checkpoint_every=0", *regrid_from(heat.coarse))
    heat.run(FINE, "time.steps=22", "output.checkpoint_every=0", "--restart")
    assert "Restarting from" in heat.printed
