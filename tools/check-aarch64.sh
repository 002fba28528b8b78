#!/usr/bin/env bash
# Usage: check-aarch64.sh [TEST_FLAG...]
# Cross-compiles wick for aarch64 on Debian, and runs the tests under qemu, on the NEON kernels. The arm64 libraries are
# unpacked into build-aarch64/, so the system gains no second architecture.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/install-packages.sh build aarch64
build=$PWD/build-aarch64
root=$build/root
if [[ ! -d $root ]]; then
  mkdir -p "$build"/apt/lists/partial
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::status=/dev/null
    -o Dir::State::lists="$build/apt/lists" -o Dir::Cache="$build/apt")
  "${apt[@]}" update
  (cd "$build/apt" && "${apt[@]}" download libc6 libgcc-s1 libstdc++6 \
    libopenblas0-pthread libopenblas-pthread-dev libgfortran5 libhwy1 libhwy-dev zlib1g zlib1g-dev \
    libminizip1 libminizip-dev libutf8proc2 libutf8proc-dev)
  for package in "$build"/apt/*.deb; do dpkg-deb --extract "$package" "$root"; done
fi
libraries=$root/usr/lib/aarch64-linux-gnu
path=$libraries:$libraries/openblas-pthread:$root/lib/aarch64-linux-gnu

cmake -S . -B "$build" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
  -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-O1 -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=32 \
  -DWICK_CUDA=OFF -DWICK_WERROR=ON -DCMAKE_EXE_LINKER_FLAGS="-Wl,-rpath-link,$path" \
  -DCMAKE_LIBRARY_PATH="${path//:/;}" -DCMAKE_INCLUDE_PATH="$root/usr/include/aarch64-linux-gnu/openblas-pthread"
cmake --build "$build" -j "$(nproc)" --target wick-tests

# As under a sanitizer, the tests that fork while threads run are left out.
unset OPENBLAS_CORETYPE
qemu-aarch64 -cpu neoverse-n1 -L "$root" -E LD_LIBRARY_PATH="$path" \
  "$build/tests/wick-tests" --test-suite-exclude=gpu,fork "$@"
