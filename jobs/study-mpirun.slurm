#!/usr/bin/env bash
# A study, or another command, started by mpirun. Submit it from the checkout, built beforehand:
#
#   sbatch --ntasks=40 jobs/study-mpirun.slurm jobs/thesis.toml --out runs/thesis
#   sbatch --ntasks=40 jobs/study-mpirun.slurm estimate jobs/field.toml --out runs/field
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
# SLURM has confined the job already, and may count hardware threads where mpirun counts cores.
run_job tools/with-env mpirun -n "$SLURM_NTASKS" --bind-to none -- "$@"
