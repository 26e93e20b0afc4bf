"""Kills, full disks and damaged files: what was saved stays whole, and the run goes on from it."""

import errno
import os
import random
import shlex
import subprocess
import time
from xml.etree import ElementTree

import h5py
import pytest
from launch import (
    BUILD,
    App,
    command_for,
    files_in,
    is_sound,
    kill,
    options_for,
    refusal,
    wait_for_start,
    wait_until,
)

CONFIG = """
[grid]
cells = [19, 13, 11]
[time]
steps = 12
[wave]
speed = "1 + x"
check_accuracy = false
sources = [{ position = [0.5, 0.5, 0.5], frequency = 4.0, delay = 0.1 }]
[probes]
points = [[0.5, 0.5, 0.5], [0.1, 0.9, 0.3]]
[output]
history_every = 4
checkpoint_every = 3
snapshot_every = 2
"""


@pytest.fixture
def wave(tmp_path):
    return App("wave", tmp_path, CONFIG)


def newest_snapshot(out):
    return max((int(path.stem[9:]) for path in out.glob("snapshot_*.h5")), default=-1)


def expect_whole(out):
    assert all(map(is_sound, out.glob("checkpoint_*.h5")))
    if (out / "snapshots.xdmf").exists():
        items = ElementTree.parse(out / "snapshots.xdmf").iter("DataItem")
        assert all((out / item.text.split(":")[0]).exists() for item in items)
    if (out / "probes.h5").exists():
        with h5py.File(out / "probes.h5") as file:
            assert list(file["step"]) == list(range(len(file["fields/pressure"][...])))


@pytest.mark.parametrize("log_format, kills", [("csv", 30), ("hdf5", 12)])
def test_a_run_that_is_killed_again_and_again_ends_as_a_clean_one(wave, log_format, kills):
    chance = random.Random(kills)
    changes = [f"probes.format={log_format}"]
    out = wave.directory / "out"
    start_up = 0
    for n in range(kills):
        started = time.monotonic()
        # It never ends by itself, so every kill hits, on a machine of any speed.
        with wave.start(*changes, "time.steps=1e9", "--restart", ranks=chance.randint(1, 4)) as job:
            if n % 4 == 3:  # while it restarts
                time.sleep(chance.uniform(0.7, 1) * start_up)
            else:
                wait_for_start(job)
                start_up = time.monotonic() - started
                target = newest_snapshot(out) + chance.randint(0, 3)
                wait_until(lambda step=target: newest_snapshot(out) >= step, job)
                time.sleep(chance.uniform(0, 0.02))
            kill(job)
            assert "Passing over" not in job.stdout.read()
        expect_whole(out)

    changes.append(f"time.steps={newest_snapshot(out) + 3}")
    assert newest_snapshot(out) > kills / 2
    wave.run(*changes, "--restart", ranks=3)
    assert "Restarting from" in wave.printed
    assert files_in(out) == files_in(wave.run(*changes, output="clean"))


def test_kills_while_files_are_written_in_the_background(wave):
    """HALOCART_KILLS=300 makes it the full test."""
    chance = random.Random(1)
    changes = ["grid.cells=[32,24,24]", "output.snapshot_every=4"]
    out = wave.directory / "out"
    ranks = hits = 0
    while hits < int(os.environ.get("HALOCART_KILLS", "8")):
        ranks = chance.choice([other for other in (1, 2, 3, 4) if other != ranks])
        endless = ["output.asynchronous=true", "time.steps=1e9", "--restart"]
        with wave.start(*changes, *endless, ranks=ranks) as job:
            wait_for_start(job)
            target = newest_snapshot(out) + chance.randint(0, 5)
            wait_until(lambda step=target: newest_snapshot(out) >= step, job)
            time.sleep(chance.uniform(0, 0.02))
            kill(job)
            assert "Passing over" not in job.stdout.read()
        hits += any(out.glob("*.h5.partial/draft-*"))
        expect_whole(out)

    changes.append(f"time.steps={newest_snapshot(out) + 7}")
    wave.run(*changes, "output.asynchronous=true", "--restart", ranks=3)
    assert files_in(out) == files_in(wave.run(*changes, output="clean"))


def on_small_disk(wave, script):
    """Runs a script with 1 MiB mounted on disk/, which is then copied to after/."""
    mount = "mkdir -p disk && mount -t tmpfs -o size=1m none disk"
    options = options_for(wave.directory) | {"capture_output": True}
    if subprocess.run(["unshare", "-rm", "sh", "-c", mount], **options).returncode != 0:
        pytest.skip("this user may not mount a file system")
    options["env"] |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    whole = f"{mount} && {script}; status=$?; cp -r disk after; exit $status"
    return subprocess.run(["unshare", "-rm", "sh", "-c", whole], **options)


@pytest.mark.parametrize(
    "prepare, words",
    [
        ("true", "cannot reserve"),
        (
            f"export LD_PRELOAD={shlex.quote(str(BUILD / 'tests/libno-reserving.so'))}:$LD_PRELOAD",
            "",
        ),
        ("mount -o remount,ro disk", "Read-only file system"),
    ],
    ids=["full", "full without reserving", "read-only"],
)
@pytest.mark.parametrize("asynchronous", ["false", "true"])
def test_a_disk_that_takes_no_more_gives_an_error_and_keeps_the_checkpoint(
    wave, prepare, words, asynchronous
):
    changes = ["grid.cells=[40,32,32]", "grid.ranks=[0,1,1]", "output.snapshot_every=0"]  # 640 KiB
    changes.append(f"output.asynchronous={asynchronous}")
    before = files_in(wave.run(*changes, "time.steps=3", ranks=2))
    command = command_for(2, *wave.words(*changes, "--restart", output="disk"), limit=60)
    result = on_small_disk(wave, f"cp out/* disk && {prepare} && {shlex.join(map(str, command))}")
    assert result.returncode in (1, 9) and words in result.stderr, result.stderr
    assert "disk/" in result.stderr
    assert words or asynchronous == "false" or "No space left on device" in result.stderr
    after = files_in(wave.directory / "after")
    assert [name for name in after if name.endswith(".h5")] == ["checkpoint_000000003.h5"]
    assert after["checkpoint_000000003.h5"] == before["checkpoint_000000003.h5"]
    final = files_in(wave.run(*changes, "--restart", output="after"))
    assert final == files_in(wave.run(*changes, output="clean"))


@pytest.mark.parametrize("number, status", [(524, 0), (errno.EINVAL, 0), (errno.EDQUOT, 1)])
def test_only_a_lack_of_space_makes_reserving_fail(wave, monkeypatch, number, status):
    monkeypatch.setenv("LD_PRELOAD", str(BUILD / "tests/libno-reserving.so"), prepend=":")
    monkeypatch.setenv("FALLOCATE_ERRNO", str(number))
    result = wave.attempt()
    assert result.returncode == status and ("cannot reserve" in result.stderr) == (status == 1)


def flip(path, place):
    content = bytearray(path.read_bytes())
    content[place] ^= 0x10
    path.write_bytes(content)


def test_a_restart_takes_the_newest_sound_checkpoint_and_refuses_where_there_is_none(wave):
    out = wave.run("output.keep=4")
    clean = files_in(out)
    flip(out / "checkpoint_000000012.h5", -20)
    flip(out / "checkpoint_000000009.h5", clean["checkpoint_000000009.h5"].index(b"time\0") + 30)
    files = files_in(wave.run("output.keep=4", "--restart", ranks=2))
    assert wave.printed.count("Passing over") == 2 and "at step 6" in wave.printed
    assert {name: files[name] for name in files if not name.endswith(".aside")} == clean

    for path in out.glob("checkpoint_*.h5"):
        os.truncate(path, 3000)
    before = files_in(out)
    assert "no older checkpoint is sound" in refusal(wave.attempt("--restart", ranks=2), 1)
    assert files_in(out) == before


def test_a_checkpoint_that_does_not_fit_is_refused_and_not_passed_over(wave):
    out = wave.run()
    assert "but 1 x float32" in refusal(wave.attempt("--restart", "wave.precision=single"), 1)
    with h5py.File(out / "checkpoint_000000012.h5", "r+") as file:
        file.attrs["format_version"] = 3
    before = files_in(out)
    assert "has format version 3" in refusal(wave.attempt("--restart", ranks=2), 1)
    assert files_in(out) == before


def test_a_second_run_is_kept_out_of_a_directory_in_use(wave):
    with wave.start("time.steps=1e9", "output={directory='out', checkpoint_every=0}") as job:
        wait_for_start(job)
        result = wave.attempt("--overwrite", ranks=2)
        kill(job)
    assert "another run is writing to 'out'" in refusal(result, 1)


def test_without_locks_the_run_that_came_first_gives_way(wave):
    lock = wave.directory / "out/.lock"
    with wave.start("time.steps=1e9") as job:
        wait_for_start(job)
        lock.write_text("0123456789abcdef")  # as a run on a host with locks of its own would
        printed = job.communicate()[0]
    assert job.returncode == 1 and "another run has taken it over" in printed
    assert lock.read_text() == "0123456789abcdef"
