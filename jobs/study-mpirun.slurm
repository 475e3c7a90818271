#!/usr/bin/env bash
# A study under SLURM, started by mpirun. Submit it from the checkout, built beforehand:
#
#   sbatch --ntasks=40 jobs/study-mpirun.slurm jobs/thesis.toml --out runs/thesis
#
# If the time limit ends it, submit the same command again, and it continues.
#
#SBATCH --job-name=ensgen-study
#SBATCH --ntasks=8
#SBATCH --cpus-per-task=1
#SBATCH --time=01:00:00
set -euo pipefail

# With a build against your site's modules, load them here and drop `tools/with-env`.
# SLURM has confined the job already, and may count hardware threads where mpirun counts cores.
exec tools/with-env mpirun -n "$SLURM_NTASKS" --bind-to none \
  ensgen study --threads "$SLURM_CPUS_PER_TASK" "$@"
