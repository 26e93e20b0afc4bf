"""Whole Python jobs: the examples, the cache of kernels, and how a job ends."""

import ast
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import nbclient
import nbformat
import pytest
from launch import BUILD, SOURCE, App, command_for, launch, options_for
from nanobind.stubgen import StubGen

import halocart as hc
from halocart import _compiler, _core

EXAMPLES = SOURCE / "examples/python"
START = "import sys, halocart as hc\ngrid = hc.Grid(8)\nu = hc.Field(grid, 'u')\n"
DOUBLING = START + "u.fill(1)\nhc.kernel(lambda u: 2 * u())(u, out=u)\nassert hc.sum(u) == 1024\n"


def python(cwd, ranks, *arguments):
    return launch(cwd, ranks, sys.executable, *arguments, limit=120)


def succeeds(cwd, ranks, *arguments):
    result = python(cwd, ranks, *arguments)
    assert result.returncode == 0 and not result.stderr, result.stdout + result.stderr
    return result.stdout


def test_the_readmes_program_has_the_bits_of_the_cpp_one(tmp_path):
    printed = launch(tmp_path, 2, "bin/example-heat").stdout
    written = (tmp_path / "heat.h5").read_bytes()
    for ranks in (1, 2, 8):
        (tmp_path / "heat.h5").unlink()
        assert succeeds(tmp_path, ranks, EXAMPLES / "heat.py") == printed
        assert (tmp_path / "heat.h5").read_bytes() == written
    found = hc.open(tmp_path / "heat.h5").probe([(0.5, 0.5, 0.5), (0.1, 0.2, 0.3)])
    assert found.tolist() == list(map(float, printed.split()))


def test_the_ripples_follow_the_exact_solution(tmp_path):
    printed = succeeds(tmp_path, 2, EXAMPLES / "ripples.py")
    assert 0 < float(re.search(r"(\S+)%", printed)[1]) < 3
    assert hc.open(tmp_path / "ripples").steps.tolist() == [100, 200, 300, 400]


def test_the_manuals_pieces_run_on_any_ranks(tmp_path):
    printed = []
    for ranks in (1, 3):
        (tmp_path / str(ranks)).mkdir()
        printed.append(succeeds(tmp_path / str(ranks), ranks, EXAMPLES / "manual.py"))
    assert printed[0] == printed[1] != ""


def test_the_notebook_runs_and_draws(tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    (tmp_path / "kernels/ours").mkdir(parents=True)
    command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    kernel = {"argv": command, "display_name": "ours", "language": "python"}
    (tmp_path / "kernels/ours/kernel.json").write_text(json.dumps(kernel))
    notebook = nbformat.read(EXAMPLES / "plate.ipynb", 4)

    def shown():
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
        return [output.get("text") or "image/png" in output.data for output in outputs]

    stored = shown()
    nbclient.execute(notebook, cwd=tmp_path, kernel_name="ours", timeout=120)
    assert shown() == stored and stored.count(True) >= 3


def test_an_apps_files_open_without_mpi_and_give_its_probes(tmp_path):
    app = App("heat", tmp_path, (SOURCE / "configs/heat.toml").read_text())
    changes = "grid.cells=[9,8,7]", "probes.format=hdf5", "probes.interpolation=cubic"
    app.run(*changes, "time.steps=5", ranks=2)
    script = """import ctypes, halocart as hc
log, state = hc.open("out/probes.h5"), hc.open("out/checkpoint_000000005.h5")
assert state.probe(log.points).tolist() == log["temperature"][-1].tolist()
started = ctypes.c_int(1)
ctypes.CDLL(hc._core.__file__).MPI_Initialized(ctypes.byref(started))
assert started.value == 0"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60, **options_for(tmp_path))


def test_the_cache_serves_racing_jobs_and_bears_damage(tmp_path, monkeypatch):
    """The stand-in for the compiler counts its calls, and later only copies its first result."""
    compiler, cache, calls = tmp_path / "c++", tmp_path / "a cache", tmp_path / "calls"
    compiler.write_text(f"""#!/bin/sh
echo >>'{calls}'
made='{tmp_path}/made'
cp "$made" out.so 2>/dev/null && exit
'{_compiler.compiler()}' "$@" && cp out.so "$made$$" && mv -n "$made$$" "$made"
cp "$made" out.so
""")
    monkeypatch.setenv("HALOCART_CXX", str(compiler))
    monkeypatch.setenv("HALOCART_CACHE_DIR", str(cache))

    def compilations(*jobs):
        calls.write_text("")
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda ranks: succeeds(tmp_path, ranks, "-c", DOUBLING), jobs))
        return len(calls.read_text())

    refused = python(tmp_path, 3, "-c", DOUBLING)
    assert refused.returncode == 1
    assert refused.stderr.count(f"the compiler '{compiler}' cannot be started") == 3
    compiler.chmod(0o755)
    assert compilations(8, 8) in (1, 2)
    (entry,) = cache.iterdir()
    sound = entry.read_bytes()
    for damaged in (b"", sound[:5000], sound[:4096] + bytes(64) + sound[4160:]):
        entry.write_bytes(damaged)
        assert compilations(2) == 1 and entry.read_bytes() == sound
    compiler.chmod(0o644)
    assert compilations(2) == 0

    # Permissions would not stop root, but a file in the directory's place does.
    compiler.chmod(0o755)
    shutil.rmtree(cache)
    cache.touch()
    assert compilations(8) == 1


@pytest.mark.parametrize(
    ("failure", "words"), [("1 / 0", "ZeroDivisionError"), ("sys.exit('gave up')", "gave up")]
)
def test_a_failure_of_one_rank_ends_the_job(tmp_path, failure, words):
    result = python(tmp_path, 3, "-c", f"{START}if grid.rank == 1: {failure}\nhc.sum(u)")
    assert result.returncode not in (0, 124) and words in result.stderr
    assert "rank 1: an error ended this rank" in result.stderr


def test_a_failure_before_the_first_grid_ends_the_job(tmp_path):
    script = f"import os, halocart\nos.mkdir('made')\n{START}"
    result = python(tmp_path, 2, "-c", script)
    assert result.returncode not in (0, 124) and "FileExistsError" in result.stderr


@pytest.mark.parametrize("call", ["hc.sum(u)", "u.gather()", "hc.write_checkpoint('u.h5', u)"])
def test_a_collective_call_on_one_rank_is_named(tmp_path, call):
    result = python(tmp_path, 2, "-c", f"{START}if grid.rank == 0: {call}")
    assert result.returncode not in (0, 124) and "it is collective" in result.stderr


def test_the_check_compares_the_numbers_of_every_call(tmp_path, monkeypatch):
    monkeypatch.setenv("HALOCART_CHECK", "1")
    script = "k = hc.kernel(lambda u, c: c * u())\nk(u, 1, out=u)\nk(u, grid.rank, out=u)"
    assert "other numbers on some ranks" in python(tmp_path, 2, "-c", START + script).stderr


def test_an_error_on_all_ranks_ends_the_job_without_an_abort_and_completes_its_log(tmp_path):
    logging = "log = hc.ProbeLog('p.h5', hc.Probes(grid, [(0, 0, 0)]), u)\nlog.write(3, 0.5)\n"
    result = python(tmp_path, 2, "-c", f"{START}{logging}hc.read_checkpoint('none.h5', u)")
    assert result.returncode == 1 and "an error ended this rank" not in result.stderr
    assert result.stderr.count("halocart.Error") == 2
    assert hc.open(tmp_path / "p.h5").steps.tolist() == [3]


def test_ctrl_c_ends_a_run_that_calls_no_python(tmp_path):
    script = f"""{START}import os
program = hc.Program(grid)
program.swap_values(u, u.like("v"))
try:
    print(os.getpid(), flush=True)
    program.run(10**15)
except KeyboardInterrupt:
    print("interrupted")"""
    command = command_for(1, sys.executable, "-c", script, limit=60)
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options_for(tmp_path)) as job:
        os.kill(int(job.stdout.readline()), signal.SIGINT)
        assert job.stdout.read() == "interrupted\n"


def test_the_stub_is_that_of_the_module():
    """To renew it: python -m nanobind.stubgen -m halocart._core -o python/halocart/_core.pyi"""

    def declared(text):
        nodes = [node for node in ast.parse(text).body if "Import" not in type(node).__name__]
        return [ast.unparse(node) for node in nodes]

    generator = StubGen(_core)
    generator.put(_core)
    assert declared((BUILD / "python/halocart/_core.pyi").read_text()) == declared(generator.get())


def test_each_public_call_on_a_grid_says_whether_it_is_collective():
    classes = hc.Grid, hc.Field, hc.Probes, hc.ProbeLog, hc.Snapshots, hc.PoissonSolver
    calls = [*classes, hc.Program, hc.Kernel.__call__]
    calls += [one for c in classes for name, one in vars(c).items() if name[0] != "_"]
    names = "dot max min norm open query read_checkpoint read_dataset read_grid resample sum"
    calls += [getattr(hc, name) for name in [*names.split(), "swap_values", "write_checkpoint"]]
    assert [c for c in calls if callable(c) and "collective" not in c.__doc__.lower()] == []
