#!/usr/bin/env python3
"""How much faster two ranks train `lenet` than one: wick on MPI, beside PyTorch's DistributedDataParallel on gloo.

Both are timed as main.cpp describes, and each figure is the median over the rounds. The last compares the best rounds
instead, which are those that other work on the machine disturbed least.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RANKS = 2


def torch_rank(meeting_file: str, rounds: int, steps: int) -> None:
    """One rank of PyTorch's job. Rank 0 prints what main.cpp prints."""
    sys.path.insert(0, str(Path(__file__).parent.parent / "peer"))
    import torch
    import torch.distributed as dist
    from torch_steps import lenet

    rank = int(os.environ["OMPI_COMM_WORLD_RANK"])
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    torch.set_num_threads(1)
    dist.init_process_group("gloo", init_method=f"file://{meeting_file}", rank=rank, world_size=RANKS)
    plain, inner = (lenet().to(memory_format=torch.channels_last) for _ in range(2))
    parallel = torch.nn.parallel.DistributedDataParallel(inner, gradient_as_bucket_view=True)
    optimizers = {net: torch.optim.SGD(net.parameters(), 1e-4, 0.9) for net in (plain, parallel)}
    x = torch.randn(64, 1, 28, 28).contiguous(memory_format=torch.channels_last)
    labels = torch.randint(10, (64,))

    def step_seconds(net: torch.nn.Module, working: bool) -> float:
        dist.barrier()
        start = time.perf_counter()
        for _ in range(steps if working else 0):
            optimizers[net].zero_grad()
            torch.nn.functional.cross_entropy(net(x), labels).backward()
            optimizers[net].step()
        seconds = torch.tensor((time.perf_counter() - start) / steps)
        dist.all_reduce(seconds, dist.ReduceOp.MAX)
        return seconds.item()

    for net in optimizers:
        step_seconds(net, True)
    for _ in range(rounds):
        seconds = step_seconds(plain, rank == 0), step_seconds(plain, True), step_seconds(parallel, True)
        if rank == 0:
            print("round", *seconds)
    dist.destroy_process_group()


def report(name: str, command: list[str]) -> None:
    job = subprocess.run(["mpirun", "-n", str(RANKS), *command], check=True, stdout=subprocess.PIPE, text=True)
    lines = [line.split() for line in job.stdout.splitlines()]
    rounds = [[1000 * float(word) for word in words[1:]] for words in lines if words[:1] == ["round"]]
    one, _, two = (statistics.median(column) for column in zip(*rounds))
    low, gain, high = statistics.quantiles(RANKS * alone / together for alone, _, together in rounds)
    limit = statistics.median(RANKS * alone / apart for alone, apart, _ in rounds)
    best_one, _, best_two = (min(column) for column in zip(*rounds))
    best = RANKS * best_one / best_two
    print(f"{name:8} {one:11.2f} {two:12.2f} {gain:9.2f} {low:7.2f} to {high:.2f} {limit:16.2f} {best:12.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", default="build/bench/mpi/wick-bench-mpi")
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--steps", type=int, default=60)
    parser.add_argument("--torch-rank", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.torch_rank:
        torch_rank(args.torch_rank, args.rounds, args.steps)
        return

    flags = ["--rounds", str(args.rounds), "--steps", str(args.steps)]
    print(f"{'':8} {'1 rank, ms':>11} {'2 ranks, ms':>12} {'speed-up':>9} {'quartiles':>15} {'sending nothing':>16} "
          f"{'best rounds':>12}")
    report("wick", [args.program, *flags])
    with tempfile.TemporaryDirectory() as folder:
        report("PyTorch", [sys.executable, __file__, *flags, "--torch-rank", f"{folder}/meeting"])


if __name__ == "__main__":
    main()
