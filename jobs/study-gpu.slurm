#!/usr/bin/env bash
# A study on GPUs under SLURM. Build first, with `ENSGEN_CUDA=1 tools/with-env true`, and submit it
# from the checkout:
#
#   sbatch --nodes=2 jobs/study-gpu.slurm jobs/thesis.toml --out runs/thesis
#
# On each node, the first four ranks take a GPU each and train. All eight solve.
#
#SBATCH --job-name=ensgen-study
#SBATCH --ntasks-per-node=8
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=1
#SBATCH --time=01:00:00
set -euo pipefail

export ENSGEN_CUDA=1
exec tools/with-env srun --mpi=pmix ensgen study --set device=cuda "$@"
