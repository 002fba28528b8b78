"""Writes schedules.safetensors: the learning rates that PyTorch's schedules give, alone and in every ordered pair.

A tensor's name lists the schedules, and tests/nn/optim/schedules_test.cpp makes them from it. Run it with PyTorch and
safetensors installed.
"""

from collections.abc import Callable
from itertools import product
from pathlib import Path

import torch
from safetensors.torch import save_file  # type: ignore[import-not-found]
from torch import optim
from torch.optim import lr_scheduler as schedules

STEPS = 16
SET_AT = 9

SCHEDULES: dict[str, Callable[[optim.Optimizer], schedules.LRScheduler | None]] = {
    "step": lambda o: schedules.StepLR(o, 3, 0.6),
    "cosine": lambda o: schedules.CosineAnnealingLR(o, STEPS),
    "floored": lambda o: schedules.CosineAnnealingLR(o, STEPS + 4, 0.02),
    "warm": lambda o: schedules.LinearLR(o, 0.25, total_iters=8),
    "plateau": lambda o: schedules.ReduceLROnPlateau(o, factor=0.5, patience=4),
    "cycle": lambda o: schedules.OneCycleLR(o, o.param_groups[0]["lr"], STEPS + 1, cycle_momentum=False),
    "set": lambda _: None,
}

# wick's warm-up multiplies the whole rate, also a floor and a cycle, and PyTorch's does not. A second cycle is left out
# because PyTorch's reads the settings of the first.
UNLIKE = [{"warm", "floored"}, {"warm", "cycle"}, {"cycle"}]


def rates(names: tuple[str, ...]) -> torch.Tensor:
    optimizer = optim.SGD([torch.zeros(1)], lr=0.1)
    made = [SCHEDULES[name](optimizer) for name in names]
    found = []
    for step in range(STEPS):
        optimizer.step()
        for schedule in made:
            if isinstance(schedule, schedules.ReduceLROnPlateau):
                schedule.step(1.0)
            elif schedule:
                schedule.step()
            elif step == SET_AT:
                optimizer.param_groups[0]["lr"] = 0.3
        found.append(optimizer.param_groups[0]["lr"])
    return torch.tensor(found, dtype=torch.float64)


def main() -> None:
    cases: list[tuple[str, ...]] = [(name,) for name in SCHEDULES]
    cases += [pair for pair in product(SCHEDULES, repeat=2) if set(pair) not in UNLIKE]
    tensors = {" ".join(names): rates(names) for names in cases}
    save_file(tensors, Path(__file__).with_name("schedules.safetensors"), {"torch": torch.__version__})


if __name__ == "__main__":
    main()
