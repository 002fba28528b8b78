#!/usr/bin/env bash
source "$(dirname "$0")/expect.sh"

make_digits
small=(--data digits --state-size 16 --layers 1 --batch-size 2)
expect 0 ' 0\.00% of characters wrong' transcribe "${small[@]}" --epochs 30 --learning-rate 0.02 "${common[@]}"
for ending in .safetensors -loss.svg -predictions.svg; do test -s "results/transcribe$ending"; done
expect 0 ' [1-9][0-9]+\.[0-9]+% of characters wrong' transcribe "${small[@]}" --epochs 1 --learning-rate 1e-9 "${common[@]}"
expect_resumes transcribe transcribe "${small[@]}" --epochs 20
echo "transcribe works."
