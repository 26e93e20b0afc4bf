"""Jobs on two hosts, which scripts/two-hosts.sh makes of this machine."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import pytest
from launch import (
    BUILD,
    SMALL_RUNS,
    SOURCE,
    descendants,
    files_in,
    is_sound,
    options_for,
    refusal,
    small_app,
    wait_until,
)

SCRIPT = SOURCE / "scripts/two-hosts.sh"


def command_on_hosts(program, *arguments, options=(), each=2):
    launcher = [SCRIPT, *options, os.environ["HALOCART_MPIEXEC"], str(each)]
    return ["timeout", "-k", "5", "120", *launcher, BUILD / program, *arguments]


def on_hosts(directory, *words, **how):
    command = command_on_hosts(*words, **how)
    return subprocess.run(command, capture_output=True, **options_for(directory))


@pytest.fixture(autouse=True, scope="module")
def namespaces():
    if Path(os.environ["HALOCART_MPIEXEC"]).resolve().name.endswith("hydra"):
        pytest.skip("Debian's MPICH 4.0 may hang in MPI_Finalize over TCP")
    if subprocess.run([SCRIPT], capture_output=True).returncode == 77:
        pytest.skip("this user may not make network namespaces")


def test_the_doctor_passes_two_hosts(tmp_path):
    result = on_hosts(tmp_path, "bin/halocart", "doctor", each=1)
    assert result.returncode == 0, result.stdout + result.stderr
    assert " alpha " in result.stdout and " beta " in result.stdout


@pytest.mark.parametrize("name", SMALL_RUNS)
def test_an_app_writes_the_same_files_on_two_hosts(tmp_path, name):
    app, changes = small_app(name, tmp_path)
    result = on_hosts(tmp_path, *app.words(*changes, output="two"))
    assert result.returncode == 0 and " on 4 ranks" in result.stdout, result.stdout + result.stderr
    assert files_in(tmp_path / "two") == files_in(app.run(*changes))


def ranks_on_beta(job):
    """They are the ones outside the network namespace of the script."""
    below = descendants(job.pid)
    script = next(pid for pid, name in below.items() if name == "bash")
    alpha = Path(f"/proc/{script}/ns/net").readlink()
    ranks = [pid for pid, name in below.items() if name.startswith("halocart")]
    return [pid for pid in ranks if Path(f"/proc/{pid}/ns/net").readlink() != alpha]


def test_a_host_that_dies_during_a_checkpoint_loses_nothing(tmp_path):
    app, changes = small_app("heat", tmp_path)
    changes += ["output.checkpoint_every=1", "output.snapshot_every=0"]
    out = tmp_path / "out"
    command = command_on_hosts(*app.words(*changes, "time.steps=1e9"))
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, **output, **options_for(tmp_path)) as job:
        wait_until(lambda: any(out.glob("checkpoint_*.h5")), job)
        victims = ranks_on_beta(job)
        assert len(victims) == 2
        # Once they stand still, no write can end, and one that has yet to end was hit.
        drafts = []
        while not drafts:
            for pid in victims:
                os.kill(pid, signal.SIGCONT)
            wait_until(lambda: drafts_in(out), job)
            for pid in victims:
                os.kill(pid, signal.SIGSTOP)
            with contextlib.suppress(subprocess.TimeoutExpired):
                job.wait(0.3)
            drafts = drafts_in(out)
        for pid in victims:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        job.communicate()
    assert job.returncode not in (0, 124) and drafts_in(out) == drafts
    saved = sorted(out.glob("checkpoint_*.h5"))
    assert saved and all(map(is_sound, saved))

    changes.append(f"time.steps={int(saved[-1].stem[11:]) + 3}")
    result = on_hosts(tmp_path, *app.words(*changes, "--restart"))
    assert "Restarting from" in result.stdout, result.stdout + result.stderr
    assert files_in(out) == files_in(app.run(*changes, output="clean"))


def drafts_in(directory):
    with contextlib.suppress(FileNotFoundError):
        return list(directory.glob("checkpoint_*.partial/draft-" + "?" * 16))
    return []


@pytest.mark.parametrize("output", ["disk", "disk/new"])
def test_a_directory_that_differs_between_the_hosts_is_refused(tmp_path, output):
    app, changes = small_app("heat", tmp_path)
    before = files_in(app.run(*changes, "time.steps=4", output="disk"))
    words = app.words(*changes, "--restart", output=output)
    message = refusal(on_hosts(tmp_path, *words, options=["--unshared", "disk"]), 1)
    assert f"rank 2 on beta cannot see a file that rank 0 has made in '{output}'" in message
    with contextlib.suppress(FileNotFoundError):
        (tmp_path / "disk/new").rmdir()
    assert files_in(tmp_path / "disk") == before


def test_a_checkpoint_of_the_library_names_the_host_that_lacks_its_directory(tmp_path):
    (tmp_path / "disk").mkdir()
    words = ["bin/halocart", "doctor", "--directory", "disk"]
    result = on_hosts(tmp_path, *words, options=["--unshared", "disk"], each=1)
    assert result.returncode == 1 and "FAILED: rank 1 on beta cannot see" in result.stdout
    assert not list((tmp_path / "disk").iterdir())
