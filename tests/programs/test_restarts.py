"""A restart goes on with the same run, and removes nothing that was meant to stay."""

import os
import shutil
import signal
import subprocess

import h5py
import numpy as np
import pytest
from launch import (
    BUILD,
    App,
    attempt_each,
    descendants,
    expect_refused,
    files_in,
    is_sound,
    options_for,
    refusal,
    rows_of,
    tool,
    wait_for_start,
    wait_until,
)

CONFIG = """
grid.cells = [6, 5, 4]
time.steps = 10
heat = { diffusivity = 0.5, initial = "x * y" }
boundary.x_lower = { dirichlet = 1 }
probes.points = [[0.5, 0.5, 0.5]]
output = { checkpoint_every = 5, history_every = 5 }
"""
LONGER = ["--restart", "time.steps=20"]


@pytest.fixture
def heat(tmp_path):
    return App("heat", tmp_path, CONFIG)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return files_in(App("heat", tmp_path_factory.mktemp("clean"), CONFIG).run("time.steps=20"))


def checkpoints_in(directory):
    return sorted(int(path.stem[11:]) for path in directory.glob("checkpoint_*.h5"))


def test_a_change_that_affects_values_is_refused_by_name_unless_it_is_allowed(heat):
    before = files_in(heat.run())
    changes = {
        "heat.diffusivity=0.1": "heat.diffusivity is 0.1, but was 0.5",
        "heat.initial=x": "heat.initial is x, but was x*y",
        "boundary.x_lower.dirichlet=2": "boundary.x_lower.dirichlet is 2, but was 1",
        "boundary.x_lower.neumann=1": "boundary.x_lower.dirichlet is not given, but was 1",
        "boundary.all={dirichlet=0}": "boundary.all.dirichlet is 0, but was not given",
        "time.dt=1e-4": "time.dt is 1e-04, but was",
    }
    expect_refused(heat, changes, *LONGER)
    assert files_in(heat.directory / "out") == before
    out = heat.run(*LONGER, "heat.diffusivity=0.1", "--allow-changes")
    assert "Changed from here on: heat.diffusivity" in heat.printed
    printed = tool(out, "inspect", "checkpoint_000000020.h5").stdout
    assert "run heat.diffusivity = 0.1\n" in printed and "run halocart version = " in printed


def test_another_spelling_is_no_change(heat, clean):
    heat.run()
    spelt = ["heat.diffusivity=5e-1", "heat.initial=x*y", "boundary.x_lower.dirichlet=1.0"]
    assert files_in(heat.run(*LONGER, *spelt, "time.tiling=false", ranks=2)) == clean


def test_an_input_file_is_known_by_its_content_and_not_by_its_place(heat):
    def store(name, value):
        with h5py.File(heat.directory / name, "w") as file:
            file.create_dataset("T", data=np.full((4, 5, 6), value), track_times=False)
        return f"heat.initial={{file='{name}', dataset='T'}}"

    heat.run(store("a.h5", 1.0))
    message = refusal(heat.attempt(*LONGER, store("a.h5", 2.0), ranks=2), 2)
    assert "heat.initial.file is a file of" in message
    whole = files_in(heat.run("time.steps=20", store("a.h5", 1.0), output="whole"))
    assert files_in(heat.run(*LONGER, store("b.h5", 1.0), ranks=3)) == whole


def test_the_driver_keeps_the_record_of_a_users_app_too(tmp_path):
    app = App("careless", tmp_path, "grid.cells = [4, 4, 4]\ntime.steps = 1\n")
    app.program = "tests/careless-app"
    app.run()
    message = refusal(app.attempt("--restart", "careless.fails_at=50"), 2)
    assert "careless.fails_at is 50, but was 1000" in message


def test_checkpoints_that_were_to_be_kept_outlive_a_restart_that_keeps_fewer(heat):
    heat.run("output.keep=0", "output.checkpoint_every=2")
    assert checkpoints_in(heat.run("--restart", "time.steps=30")) == [2, 4, 6, 8, 10, 25, 30]
    out = heat.run("--restart", "out/checkpoint_000000030.h5", "time.steps=45")
    assert checkpoints_in(out) == [2, 4, 6, 8, 10, 30, 40, 45]


def test_logs_outlive_a_restart_after_the_checkpoints_were_moved(heat):
    before = files_in(heat.run())
    for path in heat.directory.glob("out/checkpoint*"):
        path.rename(heat.directory / path.name)
    files = files_in(heat.run("--restart", "time.steps=3"))
    assert all(files[f"{log}.aside"] == before[log] for log in ("probes.csv", "history.csv"))


def test_a_run_that_was_killed_before_its_first_checkpoint_replaces_its_own_output(heat, clean):
    keys = ["time.steps", "output.checkpoint_every", "output.history_every", "probes.every"]
    with heat.start(*(f"{key}=1e12" for key in keys)) as job:
        wait_for_start(job)
        os.kill(list(descendants(job.pid))[-1], signal.SIGKILL)
    assert files_in(heat.run(*LONGER)) == clean


def test_a_log_that_was_saved_anew_goes_on_or_is_refused_untouched(heat, clean):
    log = heat.run() / "probes.csv"
    header, *rows = log.read_bytes().splitlines(keepends=True)
    edits = {
        "sorted or edited": [header, *reversed(rows)],
        "the step '0.0' in line 2": [header, *(row.replace(b",", b".0,", 1) for row in rows)],
        "saved in another form": [line.replace(b",", b";") for line in (header, *rows)],
    }
    for n, lines in enumerate(edits.values()):
        shutil.copytree(log.parent, heat.directory / f"out{n}")
        (heat.directory / f"out{n}/probes.csv").write_bytes(b"".join(lines))
    results = attempt_each(heat, [heat.words(*LONGER, output=f"out{n}") for n in range(len(edits))])
    for n, (words, lines) in enumerate(edits.items()):
        assert words in refusal(results[n], 1)
        assert (heat.directory / f"out{n}/probes.csv").read_bytes() == b"".join(lines)

    log.write_bytes(b"\xef\xbb\xbf" + log.read_bytes().replace(b"\n", b"\r\n").rstrip())
    assert files_in(heat.run(*LONGER)) == clean


@pytest.mark.parametrize("log, kind", [("probes.csv", "csv"), ("probes.h5", "hdf5")])
def test_a_log_that_is_gone_is_named_and_starts_again(heat, log, kind):
    out = heat.run(f"probes.format={kind}")
    (out / log).unlink()
    endless = ["--restart", "time.steps=1e12", "output.checkpoint_every=1e12"]
    with heat.start(f"probes.format={kind}", *endless, ranks=2) as job:
        wait_for_start(job)
        assert "Restarting from" in job.stdout.readline()
        assert f"out/{log} is missing or empty, so it starts at step 10" in job.stdout.readline()
        (out / log).rename(heat.directory / log)
        wait_until((out / log).exists, job)
        os.kill(list(descendants(job.pid))[-1], signal.SIGUSR1)
        printed = job.stdout.read()
    assert job.returncode == 0 and f"'out/{log}' was moved" in printed, printed
    last = checkpoints_in(out)[-1]
    assert last > 10 and is_sound(out / f"checkpoint_{last:09}.h5")
    if kind == "csv":
        assert (out / log).read_text().startswith("step,time,temperature:p0\n")
        steps = np.concatenate([rows_of(place / log)[:, 0] for place in (heat.directory, out)])
    else:
        with h5py.File(heat.directory / log) as first, h5py.File(out / log) as second:
            steps = np.concatenate([first["step"], second["step"]])
    assert np.array_equal(steps, np.arange(10, last + 1))


def test_a_flipped_bit_in_an_hdf5_log_is_noticed(heat):
    log = heat.run("probes.format=hdf5") / "probes.h5"
    with h5py.File(log) as file:
        names = ["names", "points", "step", "time", "fields/temperature"]
        places = [file[name].id.get_offset() for name in names]
    for n, place in enumerate(places):
        content = bytearray(log.read_bytes())
        content[place] ^= 1
        (heat.directory / f"{n}.h5").write_bytes(content)
    lines = tool(heat.directory, "verify", log, *(f"{n}.h5" for n in range(5))).stdout.splitlines()
    assert "is sound" in lines[0]
    for name, line in zip(names, lines[1:], strict=True):
        assert f"'{name}' does not match its checksum" in line
    log.write_bytes(content)
    assert "is damaged" in refusal(heat.attempt("probes.format=hdf5", *LONGER), 1)
    assert log.read_bytes() == content


def test_a_run_stops_once_its_directory_is_anothers(heat):
    out = heat.directory / "out"
    with heat.start("time.steps=1e12", "output.checkpoint_every=1e12") as job:
        wait_for_start(job)
        rank = list(descendants(job.pid))[-1]
        os.kill(rank, signal.SIGSTOP)
        try:
            shutil.rmtree(out)
            others = files_in(heat.run("heat.initial=7"))
        finally:
            os.kill(rank, signal.SIGCONT)
        printed = job.stdout.read()
    assert job.returncode == 1 and "was removed or replaced during the run" in printed, printed
    assert files_in(out) == others


def test_a_closed_pipe_loses_nothing(heat, clean):
    program, *words = heat.words("time.steps=20")
    reader, writer = os.pipe()
    os.close(reader)
    command = ["timeout", "60", BUILD / program, *words]
    subprocess.run(command, stdout=writer, check=True, **options_for(heat.directory))
    os.close(writer)
    assert files_in(heat.directory / "out") == clean


def test_an_apps_own_exception_loses_no_row(tmp_path):
    app = App("careless", tmp_path, "grid.cells = [4, 4, 4]\ntime.steps = 9\n")
    app.program = "tests/careless-app"
    result = app.attempt("careless.fails_at=5", "output.history_every=1", ranks=2)
    assert "after step 5 (t = 5): the app's own trouble" in refusal(result, 1)
    assert list(rows_of(tmp_path / "out/history.csv")[:, 0]) == list(range(6))
