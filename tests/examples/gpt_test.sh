#!/usr/bin/env bash
source "$(dirname "$0")/expect.sh"

# What follows a space depends on the word before it, so the model must attend.
repeat 60 'the caf\xc3\xa9 is open\n' >text.txt
small=(text.txt --width 16 --heads 2 --layers 1 --window 8 --batch-size 8)
expect 0 '^the café is open$' gpt "${small[@]}" --epochs 12 --learning-rate 0.02 --temperature 0 --sample-length 60 "${common[@]}"
expect 0 'validation loss 0\.[0-9]+ nats' gpt "${small[@]}" --epochs 6 --learning-rate 0.02 --precision bfloat16 --sample-length 12 "${common[@]}"
expect_resumes gpt gpt "${small[@]}" --epochs 8 --dropout 0.1 --sample-length 0
expect 1 'this window needs 2010' gpt text.txt --window 200 "${common[@]}"
expect 1 'nHeads' gpt text.txt --heads 3 "${common[@]}"
echo "gpt works."
