#!/usr/bin/env bash
# A study, or another command, started by srun. Submit it from the checkout, built beforehand:
#
#   sbatch --ntasks=40 jobs/study-srun.slurm jobs/thesis.toml --out runs/thesis
#   sbatch --ntasks=40 jobs/study-srun.slurm estimate jobs/field.toml --out runs/field
#
# A minute before the time limit it stops in order and requeues itself. See docs/clusters.md.
#
#SBATCH --job-name=ensgen
#SBATCH --ntasks=8
#SBATCH --cpus-per-task=1
#SBATCH --time=01:00:00
#SBATCH --signal=B:USR1@60
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
source jobs/requeue.sh

# With a build against your site's modules, load them here and drop `tools/with-env`.
# Without --mpi=pmix, srun starts separate runs of one rank each. --wait ends the other ranks if one
# dies.
run_job tools/with-env srun --mpi=pmix --wait=30 --cpus-per-task="$SLURM_CPUS_PER_TASK" -- "$@"
