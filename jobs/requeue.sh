# shellcheck shell=bash
# Shared by the job scripts: runs ensgen, stops it in order before the time limit, and requeues.

# run_job LAUNCHER... -- [COMMAND] ARGUMENTS...: COMMAND is study unless it is given.
run_job() {
  local launcher=()
  while [[ $1 != -- ]]; do
    launcher+=("$1")
    shift
  done
  shift
  case ${1:-} in
    study | estimate | tune | solve) ;;
    *) set -- study "$@" ;;
  esac

  "${launcher[@]}" ensgen "$@" --threads "${SLURM_CPUS_PER_TASK:-1}" &
  local process=$! status=0
  while kill -0 "$process" 2>/dev/null; do
    if [[ -z $deadline ]]; then
      sleep 0.2
    elif ((SECONDS < deadline)); then
      # Again and again, since a launcher passes on no signal before its ranks exist.
      kill -USR1 "$process" 2>/dev/null || true
      timeout 5 tail --pid="$process" --sleep-interval=0.2 --follow /dev/null || true
    else
      requeue "a task that cannot be interrupted is still running"
    fi
  done
  wait "$process" || status=$?
  # A launcher that is only starting dies of the signal.
  if ((status == 75)) || [[ -n $deadline && $status -gt 128 ]]; then requeue "work is left"; fi
  exit "$status"
}

requeue() {
  # A solve that outlasts the time limit would otherwise be tried for ever.
  if ((${SLURM_RESTART_COUNT:-0} < ${ENSGEN_REQUEUES:-20})); then
    echo "Requeueing job $SLURM_JOB_ID: $1." >&2
    scontrol requeue "$SLURM_JOB_ID" || echo "Submit the same command again to go on." >&2
  else
    echo "Not requeued again (ENSGEN_REQUEUES). Submit the same command again to go on." >&2
  fi
  exit 75
}

deadline=
trap 'deadline=${deadline:-$((SECONDS + 40))}' USR1
