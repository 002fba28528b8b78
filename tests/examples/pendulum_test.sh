#!/usr/bin/env bash
# Runs pendulum as a user would. A policy that has learned nothing gets a mean return of about -1200.
source "$(dirname "$0")/expect.sh"

expect 0 'soft actor-critic' pendulum --help
expect 0 '3/3 .* mean return -[1-3][0-9][0-9]\.' pendulum "${common[@]}" --epochs 3
grep -q polyline results/pendulum-swings.svg
expect_resumes pendulum pendulum --epochs 1 --batch-size 8
echo "pendulum works."
