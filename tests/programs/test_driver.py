"""Output by time, derived fields, the choice of fields, and runs that end by themselves."""

import h5py
import numpy as np
import pytest
from launch import App, expect_refused, files_in, kill, refusal, rows_of, wait_until

CONFIG = """
grid.cells = [4, 2, 2]
time.end = 1
probes.points = [[0.5, 0.5, 0.5]]
output.keep = 1
"""
BY_TIME = ["output.snapshot_interval=0.25", "probes.interval=0.1", "output.history_interval=0.3"]


@pytest.fixture
def clock(tmp_path):
    app = App("clock", tmp_path, CONFIG)
    app.program = "tests/clock-app"
    return app


def times_of(output, kind):
    times = []
    for path in sorted(output.glob(f"{kind}_*.h5")):
        with h5py.File(path) as file:
            times.append(file.attrs["time"])
    return times


def results_in(output):
    return {name: data for name, data in files_in(output).items() if name != "derivations.txt"}


def test_steps_land_on_the_times_as_they_are_written(clock):
    output = clock.run(*BY_TIME, "output.checkpoint_interval=0.4", "output.keep=0", ranks=2)
    assert times_of(output, "snapshot") == [0, 0.25, 0.5, 0.75, 1]
    assert times_of(output, "checkpoint") == [0.4, 0.8, 1]
    assert list(rows_of(output / "history.csv")[:, 1]) == [0, 0.3, 0.6, 0.9, 1]
    steps, times, summed, ends, twice = rows_of(output / "probes.csv").T
    assert list(times) == [n / 10 for n in range(11)]
    assert list(ends) == list(times) == list(twice / 2)
    assert summed == pytest.approx(times, rel=1e-14)
    assert set(np.diff(steps)) == {4}


def test_an_interval_that_the_step_divides_or_that_never_comes_changes_no_step(clock):
    plain = clock.run("time.dt=0.01", output="plain")
    timed = clock.run(
        "time.dt=0.01", "output.snapshot_interval=0.07", "output.checkpoint_interval=1e300"
    )
    assert files_in(timed)["probes.csv"] == files_in(plain)["probes.csv"]
    assert times_of(timed, "snapshot") == pytest.approx([*np.arange(15) * 0.07, 1])
    assert times_of(timed, "checkpoint") == [1]


def test_a_uniform_scheme_has_its_output_at_the_first_step_that_is_not_before(clock):
    output = clock.run(*BY_TIME, "clock.uniform=true", "output.history_interval=1e-3")
    assert list(rows_of(output / "probes.csv")[:, 0]) == [-(-10 * n // 3) for n in range(11)]
    assert list(rows_of(output / "history.csv")[:, 0]) == list(range(35))


@pytest.mark.parametrize("uniform", ["false", "true"])
def test_a_run_that_is_cut_up_leaves_the_bytes_of_a_whole_one(clock, uniform):
    changes = [*BY_TIME, f"clock.uniform={uniform}", "probes.format=hdf5"]
    whole = clock.run(*changes, output="whole")
    for ranks, end in enumerate(["time.steps=3", "time.steps=4", "time.end=0.5", "time.end=1"]):
        output = clock.run(*changes, end, "--restart", ranks=1 + ranks % 2)
    assert results_in(output) == results_in(whole)


def test_going_back_keeps_the_output_that_will_not_come_again(clock):
    changes = [*BY_TIME, "output.checkpoint_interval=0.5", "output.keep=0"]
    output = clock.run(*changes)
    whole = results_in(output)
    max(output.glob("checkpoint_*")).unlink()
    assert results_in(clock.run(*changes, "--restart")) == whole
    for other in ("time.end=0.6", "probes.interval=0.07"):
        output = clock.run(*changes, output=other[:4])
        max(output.glob("checkpoint_*")).unlink()
        kept = files_in(clock.run(*changes, other, "--restart", output=other[:4]))
        for name in ("probes.csv", "history.csv", max(name for name in whole if "shot_" in name)):
            assert kept[f"{name}.aside"] == whole[name], other


def test_a_restart_on_the_old_course_keeps_what_a_killed_one_on_another_wrote(clock):
    output = clock.run("time.steps=10", "output.snapshot_interval=0.1")
    endless = ["time.steps=1e9", "output.checkpoint_every=1e9", "--restart"]
    with clock.start("output.snapshot_interval=0.05", *endless) as job:
        wait_until(lambda: len(list(output.glob("snapshot_*.h5"))) > 8, job)
        kill(job)
    before = files_in(output)
    after = files_in(clock.run("time.steps=30", "output.snapshot_interval=0.1", "--restart"))
    assert all(
        after[f"{name}.aside"] == before[name] for name in ("probes.csv", "snapshot_000000012.h5")
    )


def test_asking_more_often_whether_to_finish_keeps_the_later_rows(clock):
    changes = ["clock.alarm=0.2", "output.checkpoint_every=10", "output.keep=0", "time.steps=20"]
    output = clock.run(*changes, "time.finish_every=0")
    before = files_in(output)["probes.csv"]
    max(output.glob("checkpoint_*")).unlink()
    assert files_in(clock.run(*changes, "--restart"))["probes.csv.aside"] == before


def test_a_restart_takes_the_sliver_of_a_step_that_an_output_at_the_end_needs(clock):
    changes = ["time.dt=0.03333333333", "output.snapshot_interval=0.1"]
    whole = results_in(clock.run(*changes, "time.end=0.1", output="whole"))
    clock.run(*changes, "time.steps=3")
    assert results_in(clock.run(*changes, "time.end=0.1", "--restart")) == whole
    too_short = clock.attempt(*changes, "time.steps=9", "probes.interval=1e-20", "--restart")
    assert "too short for t = 0.1" in refusal(too_short, 2)


@pytest.mark.parametrize(
    "changes, count",
    [
        (["probes.fields=['u']"], 0),
        (["probes.every=0", "output.snapshot_every=1", "output.snapshot_fields=['end']"], 0),
        (["probes.every=4", "output.snapshot_every=2"], 7),
        (["probes.every=5"], 3),
    ],
)
def test_derived_fields_are_computed_once_for_each_step_that_shows_them(clock, changes, count):
    output = clock.run("time.steps=12", *changes)
    assert int((output / "derivations.txt").read_text()) == count
    with h5py.File(next(output.glob("checkpoint_*"))) as file:
        assert list(file["fields"]) == ["u"]
        assert list(file["fields/u"].attrs["component_names"]) == [b"sum", b"end"]


def test_outputs_hold_the_chosen_fields_and_components_in_their_order(clock):
    chosen = ["probes.fields=['twice', 'u.end', 'u[0]']", "output.snapshot_fields=['end', 'twice']"]
    output = clock.run("time.steps=2", "time.dt=0.25", "output.snapshot_every=2", *chosen)
    lines = (output / "probes.csv").read_text().splitlines()
    assert lines[::3] == ["step,time,twice:p0,u.end:p0,u.sum:p0", "2,0.5,1,0.5,0.5"]
    with h5py.File(max(output.glob("snapshot_*"))) as file:
        assert {name: data[0, 0, 0] for name, data in file["fields"].items()} == {
            "twice": 1,
            "u.end": 0.5,
        }


@pytest.mark.parametrize("every, last", [(1, 7), (5, 10)])
def test_a_run_ends_with_all_its_output_when_the_app_has_finished(clock, every, last):
    changes = ["clock.alarm=0.2", f"time.finish_every={every}", "output.snapshot_every=100"]
    output = clock.run(*changes, ranks=2)
    assert f"finished the run at step {last}" in clock.printed
    assert list(rows_of(output / "history.csv")[:, 0]) == [0, last]
    assert times_of(output, "snapshot")[1:] == times_of(output, "checkpoint") == [0.03 * last]
    finished = results_in(output)
    assert results_in(clock.run(*changes, "--restart")) == finished
    clock.run(*changes, "clock.alarm=0.59", "--restart", "--allow-changes")
    assert list(rows_of(output / "history.csv")[:, 0]) == [0, 20]


def test_ranks_that_disagree_on_the_end_are_told_so(clock):
    result = clock.attempt("clock.alarm=0.2", "clock.by_rank=0.5", ranks=2)
    assert "finished() differs between the ranks" in refusal(result, 1)


def test_mistakes_in_these_keys_are_named(tmp_path):
    heat = App("heat", tmp_path, CONFIG + "heat = { diffusivity = 1, initial = 0 }")
    cases = {
        "probes.interval=-1": "probes.interval must be 0 or more",
        "output.snapshot_interval=1e-12": "more than the limit of 1e+09 outputs",
        "output={history_every=1, history_interval=1}": "and history_every are both given",
        "output.snapshot_every=0.05": "for a time, use snapshot_interval",
        "heat.initial=rand()": "random numbers are written random()",
        "probes.fields=[]": "is empty; the fields are 'temperature'",
        "probes.fields=['T']": "but the app has no field 'T', only 'temperature'",
        "grid.x=s+random()": "only for formulas in x, y and z",
        "boundary.all={robin={a=1, b=-1, g=0}}": "boundary.all.robin needs an a and b",
        "boundary.all={robin={a=1, g=0}}": "boundary.all.robin.b is missing",
    }
    expect_refused(heat, cases)
