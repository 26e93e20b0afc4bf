"""The example job scripts, with stand-ins for Slurm's commands."""

import subprocess

import pytest
from launch import BUILD, SOURCE, options_for

# It adds a short limit to the first run only.
SRUN = """#!/bin/bash
[[ $1 == --cpus-per-task=1 ]] || exit 9
[[ $3 == doctor || -e requeued ]] || set -- "$@" --set time.wall_limit=1e-3
exec timeout 100 "$HALOCART_MPIEXEC" -n 1 "${@:2}"
"""


@pytest.mark.parametrize("script", ["cpu.sh", "gpu.sh"])
def test_a_job_is_requeued_until_its_run_has_ended(tmp_path, script):
    for name, text in [("srun", SRUN), ("scontrol", '#!/bin/sh\necho "$@" >>requeued')]:
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    config = "[grid]\ncells = [4, 4, 4]\n[time]\nsteps = 5\n[flow]\nviscosity = 0.1\n"
    (tmp_path / "run.toml").write_text(config)
    options = options_for(tmp_path)
    path = f"{tmp_path}:{BUILD / 'bin'}:{options['env']['PATH']}"
    options["env"] |= {"PATH": path, "SLURM_CPUS_PER_TASK": "1", "SLURM_JOB_ID": "42"}
    for words in ["Stopped by time.wall_limit", "Restarting from"]:
        job = subprocess.run([SOURCE / "examples/slurm" / script], capture_output=True, **options)
        assert job.returncode == 0 and words in job.stdout, job.stdout + job.stderr
        assert (tmp_path / "requeued").read_text() == "requeue 42\n"
