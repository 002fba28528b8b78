#!/usr/bin/env bash
# Builds wick for this machine's GPU, and runs there, with the experimental paths off and on: the tests, the examples,
# the tests under compute-sanitizer, and the benchmark. It prints a line for each job, and goes on after a failure.
# It installs and downloads nothing. If there is a bundle/ (see `make bundle`), the libraries come from there.
#
# GPU_CHECK_SECONDS, 600 by default, is the time for all of it; what is unfinished by then is reported so.
set -euo pipefail
cd "$(dirname "$0")/.."

build="build-gpu"
logs=$build/gpu-check
cores=$(nproc)
limit=${GPU_CHECK_SECONDS:-600}
shards=$((cores >= 4 ? cores / 4 : 1))
tests=$build/tests/wick-tests

if [[ -d bundle ]]; then
  export CMAKE_PREFIX_PATH=$PWD/bundle LD_LIBRARY_PATH=$PWD/bundle/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
fi
# One architecture and no fake GPU, each of which would compile every kernel again.
cmake -S . -B $build -DWICK_CUDA=ON -DCMAKE_UNITY_BUILD=ON -DCMAKE_CUDA_ARCHITECTURES="${CUDAARCHS:-native}"
cmake --build $build -j "$cores" --target gpu-check-programs
echo "== Built in $SECONDS s. The logs are in $logs"
rm -rf $logs
mkdir -p $logs

# job NAME DEADLINE COMMAND... starts it as soon as a core is free. DEADLINE is in seconds from the start.
job() {
  while (($(jobs -rp | wc -l) >= cores)); do wait -n || true; done
  (
    status=124
    if (($2 > SECONDS)); then
      status=0
      timeout --kill-after=5 $(($2 - SECONDS)) "${@:3}" >"$logs/$1.log" 2>&1 || status=$?
    fi
    case $status in
      0) result=passed ;;
      124) result=UNFINISHED ;;
      *) result=FAILED ;;
    esac
    printf '%-10s %-28s at %d s\n' $result "$1" $SECONDS | tee -a $logs/summary
  ) &
}

# sharded NAME FILTERS PREFIX... runs the test cases that pass the filters in several jobs.
sharded() {
  local count filters shard first last
  read -ra filters <<<"$2"
  count=$($tests "${filters[@]}" --count | sed -n 's/.*passing the current filters: //p')
  for ((shard = 0; shard < shards; shard++)); do
    first=$((count * shard / shards + 1))
    last=$((count * (shard + 1) / shards))
    ((first > last)) || job "$1-$shard" $((limit * 8 / 10)) "${@:3}" $tests "${filters[@]}" --first=$first --last=$last
  done
}

export WICK_TEST_DEVICE=cuda
$tests --count  # Without a GPU it says so, and the script ends.
switches=(off on)
for on in 0 1; do
  export WICK_EXPERIMENTAL_GPU=$on
  sharded "tests-${switches[on]}" --test-suite-exclude=host,pretrained
  job "examples-${switches[on]}" $((limit * 8 / 10)) \
    ctest --test-dir $build --tests-regex ^example- --parallel 2 --output-on-failure
done

if command -v compute-sanitizer >/dev/null; then
  # Some tests provoke an error from the runtime, and the sanitizer cannot follow a fork. The cases that repeat one pass
  # thousands of times show it no further kernel.
  sanitizer=(compute-sanitizer --report-api-errors no --error-exitcode 1 --tool)
  left_out='--test-case-exclude=*fork*,*Jacobian?checker*,*central?differences*,mutated?*,a?tape?of?100*'
  most="--test-suite-exclude=host,fork,pretrained,learning $left_out"
  for on in 1 0; do
    export WICK_EXPERIMENTAL_GPU=$on
    sharded "memcheck-${switches[on]}" "$most" "${sanitizer[@]}" memcheck
  done
  # Only the experimental kernels have shared memory, and the sweeps reach each of their edges.
  export WICK_EXPERIMENTAL_GPU=1
  for tool in racecheck synccheck; do
    sharded $tool-on "--test-suite=sweeps,gpu $left_out" "${sanitizer[@]}" $tool
  done
  # On an H100, initcheck calls the results of cuBLAS's aligned 16-bit products unwritten, though each is exactly right.
  for on in 1 0; do
    export WICK_EXPERIMENTAL_GPU=$on
    sharded "initcheck-${switches[on]}" "$most,16-bit?products*" "${sanitizer[@]}" initcheck
  done
else
  echo "skipped    compute-sanitizer, which is not on the PATH" | tee -a $logs/summary
fi
wait

# Each has the GPU to itself.
for on in 0 1; do
  WICK_EXPERIMENTAL_GPU=$on job "bench-${switches[on]}" "$limit" $build/bench/wick-bench --device cuda --seconds 0.2
  wait
done
if python3 -c 'import sys, torch; sys.exit(not torch.cuda.is_available())' 2>/dev/null; then
  WICK_EXPERIMENTAL_GPU=1 job bench-pytorch "$limit" \
    python3 bench/peer/compare.py $build/bench/wick-bench --device cuda --modes eager --large-modes eager --rounds 1
  wait
fi
tail -v -n 40 $logs/bench-*.log 2>/dev/null || true

echo "== Summary, after $SECONDS s"
sort $logs/summary
! grep -Eq '^(FAILED|UNFINISHED)' $logs/summary
