#!/usr/bin/env bash
# Installs those Debian packages of the named groups that are missing.
set -euo pipefail

declare -A groups=(
  [build]="g++ make cmake libopenblas-dev libhwy-dev libarmadillo-dev nlohmann-json3-dev zlib1g-dev libminizip-dev
    libutf8proc-dev libcli11-dev doctest-dev"
  [demo]="dataset-fashion-mnist"
  [download]="curl ca-certificates"
  [deb]="dpkg-dev file"
  [fake-gpu]="libboost-context-dev"
  [onnx]="libonnx-dev libprotobuf-dev"
  [mpi]="libopenmpi-dev openmpi-bin procps"
  [finetune]="libstb-dev libexif-dev"
  [ci]="git ccache ninja-build pkg-config clang clang-format clang-tidy libclang-rt-dev python3-venv
    libopenblas0-pthread libopenblas0-serial libopenblas0-openmp libonnx-testdata valgrind libboost-context-dev"
  [coverage]="clang libclang-rt-dev llvm"
  [aarch64]="g++-aarch64-linux-gnu qemu-user"
  [rivals]="libdlib-dev pkg-config time"
)

wanted=$(for group in "$@"; do echo "${groups[$group]}"; done)
if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian, so nothing is installed. wick needs the equivalents of:" $wanted
  exit 0
fi

missing=()
for package in $wanted; do
  [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

as_root=()
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "There is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
    exit 1
  fi
  as_root=(sudo)
fi
echo "Installing${as_root:+ with sudo}: ${missing[*]}"
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
