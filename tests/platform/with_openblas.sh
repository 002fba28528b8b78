#!/usr/bin/env bash
# Usage: with_openblas.sh LIBRARY_FOLDER serial|pthread|openmp PROGRAM
# Runs each test of PROGRAM in a new process, on that one of Debian's builds of OpenBLAS.
set -euo pipefail

if [[ ! -e $1/openblas-$2/libopenblas.so.0 ]]; then
  echo "skipped: libopenblas0-$2 is not installed"
  exit 77
fi
export LD_LIBRARY_PATH=$1/openblas-$2${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} WICK_TEST_OPENBLAS=$2
# Idle threads of OpenBLAS's own would map their buffers at a time that the tests cannot know.
export OPENBLAS_NUM_THREADS=1
# The widest vectors would keep products of the tests' size from OpenBLAS.
export WICK_TEST_VECTORS=portable
count=$("$3" --count | grep -oP 'filters: \K\d+')
for ((test = 1; test <= count; ++test)); do "$3" --first=$test --last=$test --minimal; done
