#!/usr/bin/env bash
# What the command does without a model.
source "$(dirname "$0")/../examples/expect.sh"

expect 0 '^wick [0-9]+\.[0-9]+\.[0-9]+$' wick --version
for word in info show run convert; do
  expect 0 "^  $word " wick --help
  expect 0 "Usage: .* $word " wick $word --help
done
expect 1 'Usage' wick
expect 1 'dance' wick dance
expect 1 'OUT is required' wick convert in.t7
expect 1 'absent.t7: No such file' wick show absent.t7

for line in 'version +[0-9]' 'vectors +[A-Za-z]' 'BLAS +OpenBLAS' 'BLAS kernel +[A-Za-z]' 'GPUs +(none|[0-9])' \
  'cuDNN +(none: |9)'; do
  expect 0 "^$line" wick info
done
WICK_NUM_THREADS=3 expect 0 '^threads +3$' wick info

if grep -q '^vectors *AVX' log && grep -q DYNAMIC_ARCH log; then
  OPENBLAS_CORETYPE=Prescott expect 0 '^warning: .*Prescott.*OPENBLAS_CORETYPE=' wick info
  advised=$(sed -n 's/.*OPENBLAS_CORETYPE=\([A-Za-z]*\).*/\1/p' log)
  OPENBLAS_CORETYPE=$advised expect 0 "^BLAS kernel +$advised" wick info
  if grep warning log; then exit 1; fi
fi
echo "The command works."
