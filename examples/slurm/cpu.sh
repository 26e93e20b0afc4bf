#!/bin/bash
# A job for CPUs. With a Kokkos that lacks OpenMP, take one task for each core, and one CPU for each
# task.
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=16
#SBATCH --cpus-per-task=8
#SBATCH --time=12:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

# From Slurm 22.05, srun may not take this from the lines above.
launch=(srun --cpus-per-task="$SLURM_CPUS_PER_TASK")
export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK OMP_PROC_BIND=close OMP_PLACES=cores

"${launch[@]}" halocart doctor --directory .
"${launch[@]}" halocart-flow run.toml --restart --set time.wall_limit=11:45:00 \
  --set output.checkpoint_seconds=3600 | tee last.log

# The same job again, with the account and the partition that it was submitted with.
if grep -q '^Stopped by' last.log; then scontrol requeue "$SLURM_JOB_ID"; fi
