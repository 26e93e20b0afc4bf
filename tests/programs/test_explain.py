"""The report of HALOCART_EXPLAIN=1, and through it that real kernels are vectorised."""

import os
import re

import pytest
from launch import GPU_BUILD, built_with, launch

TELLS_LANES = os.environ["HALOCART_COMPILER"] == "GNU" and not (
    GPU_BUILD or built_with("HALOCART_SANITIZE")
)
ROW = re.compile(r"^ +(\d+) +([\d.]+)% +(\S+) +\S+ +\S+  (.*): .*$", re.MULTILINE)


def report(tmp_path, monkeypatch, *command):
    monkeypatch.setenv("HALOCART_EXPLAIN", "1")
    job = launch(tmp_path, 2, *command)
    assert job.returncode == 0 and job.stderr.count("a copy moves") == 1, job.stderr
    return [
        (label, int(calls), float(share), lanes)
        for calls, share, lanes, label in ROW.findall(job.stderr)
    ]


def test_it_names_each_kernel_and_the_one_that_stayed_scalar(tmp_path, monkeypatch):
    looping, smooth = sorted(report(tmp_path, monkeypatch, "tests/scenarios", "two_kernels"))
    assert (looping[:2], smooth[:2]) == (("100%s\\x1b", 5), ("smooth", 5))
    assert 0 < looping[2] + smooth[2] <= 100.1
    if not TELLS_LANES:
        assert looping[3] == smooth[3] == "?"
    else:
        assert looping[3] == "SCALAR" and int(smooth[3]) > 1


def test_nothing_is_printed_unasked(tmp_path):
    job = launch(tmp_path, 1, "tests/scenarios", "two_kernels")
    assert job.returncode == 0 and "kernels" not in job.stderr


@pytest.mark.skipif(not TELLS_LANES, reason="this build cannot tell the lanes")
def test_the_plain_kernels_of_the_benchmark_are_all_vectorised(tmp_path, monkeypatch):
    rows = report(tmp_path, monkeypatch, "bin/benchmark-kernels", "64", "1")
    assert len(rows) == 2 * 10
    assert [label for label, _, _, lanes in rows if not lanes.isdigit()] == []
