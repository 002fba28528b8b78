#!/usr/bin/env python3
"""Writes smollm2.safetensors: what PyTorch computes in Float32 for SmolLM2-135M-Instruct. Needs transformers.

The argument is the model's folder or its name on Hugging Face. The file has the `tokens` of a prompt, their `logits` for
the `columns` of the vocabulary, and the `continuation` that greedy generation gives. The columns are each position's
likeliest token and every 256th other, or with a second argument of 1, all.
"""

import sys
from pathlib import Path

import torch
from safetensors.torch import save_file
from transformers import AutoModelForCausalLM, AutoTokenizer


def main() -> None:
    tokenizer = AutoTokenizer.from_pretrained(sys.argv[1])
    model = AutoModelForCausalLM.from_pretrained(sys.argv[1], dtype=torch.float32)
    prompt = "<|im_start|>user\nWhy does a candle need a wick?<|im_end|>\n<|im_start|>assistant\n"
    tokens = torch.tensor([tokenizer.encode(prompt)])
    with torch.no_grad():
        logits = model(tokens).logits
        everything = tokens
        for _ in range(16):
            everything = torch.cat([everything, model(everything).logits[:, -1:].argmax(2)], 1)
    step = int(sys.argv[2]) if len(sys.argv) > 2 else 256
    columns = torch.cat([torch.arange(0, logits.shape[2], step), logits[0].argmax(1)]).unique()
    continuation = everything[:, tokens.shape[1]:].contiguous()
    print(tokenizer.decode(continuation[0]))
    save_file({"tokens": tokens, "columns": columns, "logits": logits[:, :, columns], "continuation": continuation},
              Path(__file__).with_name("smollm2.safetensors"))


if __name__ == "__main__":
    main()
