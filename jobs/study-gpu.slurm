#!/usr/bin/env bash
# A study, or another command, on GPUs. Build first, with `ENSGEN_CUDA=1 tools/with-env true`, and
# submit it from the checkout:
#
#   sbatch --nodes=2 jobs/study-gpu.slurm jobs/thesis.toml --out runs/thesis
#
# On each node, the first four ranks take a GPU each and train. All eight solve.
#
# A minute before the time limit it stops in order and requeues itself. See docs/clusters.md.
#
#SBATCH --job-name=ensgen
#SBATCH --ntasks-per-node=8
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=1
#SBATCH --time=01:00:00
#SBATCH --signal=B:USR1@60
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
source jobs/requeue.sh

export ENSGEN_CUDA=1
run_job tools/with-env srun --mpi=pmix --wait=30 --cpus-per-task="$SLURM_CPUS_PER_TASK" -- \
  "$@" --set device=cuda
