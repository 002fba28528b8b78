#!/usr/bin/env bash
# Usage: growth.sh PROGRAM
# The work on a network must grow in proportion to its layers. Valgrind counts instructions, so the load does not matter.
set -euo pipefail
command -v valgrind >/dev/null || { echo "skipped: valgrind is not installed" && exit 77; }
program=$(realpath "$1")
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"

instructions() {
  OPENBLAS_NUM_THREADS=1 env -u OPENBLAS_CORETYPE valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file=counts "$program" "$@" 2>log || { cat log >&2 && exit 1; }
  awk '$1 == "summary:" { print $2 }' counts
}

# The work for each layer of 600, as a percentage of that for each of 150.
growth() {
  local start small large
  start=$(instructions "$1" 1) small=$(instructions "$1" 151) large=$(instructions "$1" 601)
  echo $((25 * (large - start) / (small - start)))
}

for job in add state step files quadratic; do
  percent=$(growth $job)
  echo "$job: $percent%"
  if [[ $job == quadratic ]]; then ((percent > 110)); else ((percent <= 110)); fi
done
