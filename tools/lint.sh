#!/usr/bin/env bash
# Checks the includes, the manual's C++ and the format, and runs ruff, mypy and clang-tidy, which must be on the PATH.
set -euo pipefail
cd "$(dirname "$0")/.."

# A kernel is one source for every vector target, so clang-tidy reads it for one.
CXX=clang++ cmake --preset lint -DCMAKE_CXX_FLAGS="-DHWY_COMPILE_ONLY_STATIC -march=native" >/dev/null
tools/check_includes.py
tools/check_snippets.py
git ls-files '*.h' '*.cpp' '*.cu' | xargs clang-format --dry-run --Werror

# A unity build hides an include that a source lacks. The vector kernels are never part of one.
git grep -L foreach_target -- 'tensor/src/*.cpp' 'nn/src/*.cpp' | xargs -P "$(nproc)" -n 16 \
  clang++ -std=c++20 -fsyntax-only -DWICK_NEON_TARGETS=0 -I{tensor,nn,build-lint}/include -I{tensor,nn}/src
echo "Each source of the library compiles by itself."

mapfile -t scripts < <(git ls-files '*.py')
ruff check "${scripts[@]}"
mypy "${scripts[@]}"

run-clang-tidy -quiet -p build-lint -j "$(nproc)" >build-lint/clang-tidy.log 2>&1 || {
  grep -v -e '^clang-tidy' -e 'warnings* generated' build-lint/clang-tidy.log
  exit 1
}
clang-tidy --quiet tests/package/*.cpp -- -std=c++20 -I{tensor,nn,nn/mpi,nn/onnx,build-lint}/include 2>/dev/null
echo "clang-format and clang-tidy found nothing."
