#!/usr/bin/env bash
# Runs burgers as a user would, briefly. The untrained network's error is about 60%.
source "$(dirname "$0")/expect.sh"

expect 0 '--points' burgers --help
expect 0 '2/2 .* relative L2 error [1-3]?[0-9]\.[0-9]+%' burgers "${common[@]}" --epochs 2 --points 64000 --batch-size 128
grep -q polyline results/burgers-solution.svg
expect_resumes burgers burgers --points 800 --batch-size 8 --epochs 3
echo "burgers works."
