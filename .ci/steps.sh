# shellcheck shell=bash
# shellcheck disable=SC2154 # scratch comes from tools.sh, which is sourced first.
# Runs the steps of .ci/run, in turn or in the background, and prints their times at the end.

declare -A started=()

# Usage: timed COMMAND...
timed() {
  local since=$SECONDS
  step "$*"
  "$@"
  printf '%8s%8s  %s\n' "$(clock "$since")" "$(clock $((SECONDS - since)))" "$*" >>"$scratch/times"
}

# Usage: start COMMAND... Its output waits for `finish COMMAND...`.
start() {
  local log=$scratch/${*//[^a-z0-9]/}.log
  set -m # A process group of its own lets all of it be stopped.
  timed "$@" </dev/null >"$log" 2>&1 &
  set +m
  started[$*]="$! $log"
}

finish() {
  local job log status=0
  read -r job log <<<"${started[$*]}"
  wait "$job" || status=$?
  unset "started[$*]"
  cat "$log"
  ((status == 0)) || fail "'$*' failed"
}

end_steps() {
  local entry
  for entry in "${started[@]}"; do kill -- "-${entry%% *}" 2>/dev/null || true; done
  # Gradle names a failed test as it fails, which may be thousands of lines earlier.
  find . -path './.tools' -prune -o -path '*/build/test-results/*.xml' -exec grep -h -B1 '^ *<failure' {} + | cut -c1-600 || true
  step "Times"
  printf '%8s%8s  %s\n' began took step
  [[ ! -f $scratch/times ]] || LC_ALL=C sort "$scratch/times"
  rm -rf "$scratch"
}

trap end_steps EXIT
