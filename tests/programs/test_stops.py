"""Runs that end early: by a signal, the wall clock or a NaN."""

import os
import re
import signal

import pytest
from launch import (
    App,
    descendants,
    files_in,
    is_sound,
    refusal,
    rows_of,
    wait_for_start,
    wait_until,
)

CONFIG = """
[grid]
cells = [12, 8, 5]
[time]
steps = 1e12
[heat]
diffusivity = 1
initial = "x * y"
[boundary]
x_lower = { dirichlet = "sin(t)" }
[output]
history_every = 1000
checkpoint_every = 1e12
keep = 1
"""


@pytest.fixture
def heat(tmp_path):
    return App("heat", tmp_path, CONFIG)


def expect_exact_restart(heat, printed, reason):
    step = int(re.search(f"Stopped by {reason} at step (\\d+)", printed)[1])
    assert is_sound(heat.directory / f"out/checkpoint_{step:09}.h5")
    end = f"time.steps={step + 10}"
    assert files_in(heat.run(end, "--restart", ranks=2)) == files_in(heat.run(end, output="clean"))


@pytest.mark.parametrize(
    "number, to, status", [(signal.SIGTERM, "one rank", 143), (signal.SIGUSR1, "the launcher", 0)]
)
def test_a_signal_ends_the_run_with_a_checkpoint(heat, number, to, status):
    with heat.start(ranks=3) as job:
        wait_for_start(job)
        processes = list(descendants(job.pid))
        os.kill(processes[0 if to == "the launcher" else -1], number)
        printed = job.stdout.read()
    assert job.returncode == status, printed
    expect_exact_restart(heat, printed, number.name)


@pytest.mark.parametrize("limit", ["0.5", "0-0:00:01"])
def test_the_wall_limit_ends_the_run_with_a_checkpoint(heat, limit):
    heat.run(f"time.wall_limit={limit}", "output.checkpoint_every=0", ranks=2, limit=60)
    expect_exact_restart(heat, heat.printed, "time.wall_limit")


def test_checkpoints_come_by_the_clock(heat):
    out = heat.directory / "out"
    with heat.start("output.checkpoint_seconds=0.05", "output.keep=0", ranks=2) as job:
        wait_until(lambda: len(list(out.glob("checkpoint_*.h5"))) >= 3, job)
        os.kill(list(descendants(job.pid))[-1], signal.SIGUSR1)
        job.communicate()
    assert job.returncode == 0 and all(map(is_sound, out.glob("checkpoint_*.h5")))


@pytest.mark.parametrize(
    "changes, step",
    [
        (["output.checkpoint_every=2"], 6),
        (["output.checkpoint_every=4", "time.check_every=7"], 7),
        (["output.checkpoint_every=4", "probes.points=[[0.99, 0.3125, 0.1]]"], 8),
    ],
)
def test_a_nan_stops_the_run_and_replaces_no_checkpoint(heat, changes, step):
    wall = "boundary.x_upper={dirichlet='t > 0.0045 && abs(y - 0.3125) + z < 0.11 ? sqrt(-1) : 0'}"
    message = refusal(heat.attempt(wall, "time.dt=0.001", *changes, ranks=4), 1)
    assert f"at step {step} " in message and "field 'temperature' is NaN or infinite" in message
    if step == 6:
        assert "at 1 of 480 points, first at index (11, 2, 0), position (0.958" in message
    out = heat.directory / "out"
    assert [path.name for path in out.glob("checkpoint*")] == ["checkpoint_000000004.h5"]
    if (out / "probes.csv").exists():
        assert rows_of(out / "probes.csv")[-1, 0] == step
        assert "A probe first read such a number at step 5." in message  # on the wall


def test_feedback_in_an_apps_program_acts_at_every_step_however_they_are_grouped(tmp_path):
    app = App("careless", tmp_path, "grid.cells = [4, 4, 4]\ntime.steps = 20\n")
    app.program = "tests/careless-app"
    out = app.run("careless.feeds_back=true", "probes.points=[[0.5,0.5,0.5]]", ranks=2)
    assert list(rows_of(out / "probes.csv")[:, 2]) == [1 - 0.5**n for n in range(21)]


def test_an_adaptive_app_that_blows_up_is_told_where(tmp_path):
    app = App("careless", tmp_path, "grid.cells = [4, 4, 4]\ntime.steps = 9\n")
    app.program = "tests/careless-app"
    message = refusal(app.attempt("careless.blows_up=true", ranks=2), 1)
    assert "after step 2 " in message and "field 'u' is NaN or infinite" in message
    assert "first at index (0, 0, 0)" in message


def test_a_stop_waits_for_the_file_under_way_and_then_saves_its_own_step(heat):
    with heat.start("output.asynchronous=true", "output.checkpoint_every=2", ranks=2) as job:
        wait_for_start(job)
        wait_until(lambda: any(heat.directory.glob("out/checkpoint_*.h5")), job)
        os.kill(list(descendants(job.pid))[-1], signal.SIGUSR1)
        printed = job.stdout.read()
    assert job.returncode == 0 and not any(heat.directory.glob("out/*.partial")), printed
    expect_exact_restart(heat, printed, "SIGUSR1")


def test_a_run_that_fails_still_completes_the_checkpoint_under_way(tmp_path):
    app = App("careless", tmp_path, "grid.cells = [4, 4, 4]\ntime.steps = 9\n")
    app.program = "tests/careless-app"
    result = app.attempt(
        "careless.fails_at=3", "output.checkpoint_every=3", "output.asynchronous=true", ranks=2
    )
    assert "the app's own trouble" in refusal(result, 1)
    assert is_sound(tmp_path / "out/checkpoint_000000003.h5")
