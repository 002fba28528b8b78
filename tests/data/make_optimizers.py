"""Writes optimizers.safetensors: what PyTorch's optimizers and schedules do to a small network in 50 steps.

tests/nn/optim/optimizers_test.cpp has the same cases under the same names. Run it with PyTorch and safetensors installed.
"""

from collections.abc import Callable
from pathlib import Path

import torch
from safetensors.torch import save_file  # type: ignore[import-not-found]
from torch import nn, optim
from torch.optim import lr_scheduler as schedules

STEPS = 50
MakeOptimizer = Callable[[nn.Sequential], optim.Optimizer]
MakeSchedule = Callable[[optim.Optimizer], schedules.LRScheduler]


def grouped(net: nn.Sequential) -> optim.Optimizer:
    first, last = net[0], net[2]
    groups = [
        {"params": [first.weight]},
        {"params": [first.bias], "weight_decay": 0.0},
        {"params": list(last.parameters()), "lr": 0.05, "betas": (0.5, 0.999)},
    ]
    return optim.AdamW(groups, lr=0.01, weight_decay=0.3)


def frozen(net: nn.Sequential) -> optim.Optimizer:
    return optim.AdamW(net[2].parameters(), lr=0.01)


def sgd(net: nn.Sequential) -> optim.Optimizer:
    return optim.SGD(net.parameters(), lr=0.1, momentum=0.9)


# L-BFGS magnifies rounding. In these cases, a change in the last bit of x moves its results by at most 1e-10.
OPTIMIZERS: dict[str, MakeOptimizer] = {
    "sgd": sgd,
    "sgd-nesterov": lambda n: optim.SGD(n.parameters(), lr=0.05, momentum=0.8, nesterov=True, weight_decay=0.1),
    "adam": lambda n: optim.Adam(n.parameters(), lr=0.02, betas=(0.8, 0.9), eps=1e-3, weight_decay=0.1),
    "adamw": lambda n: optim.AdamW(n.parameters()),
    "adamw-options": lambda n: optim.AdamW(n.parameters(), lr=0.02, betas=(0.8, 0.9), eps=1e-3, weight_decay=0.5),
    "rmsprop": lambda n: optim.RMSprop(n.parameters()),
    "rmsprop-momentum": lambda n: optim.RMSprop(n.parameters(), lr=0.003, alpha=0.9, eps=1e-3, momentum=0.7),
    "rmsprop-centered": lambda n: optim.RMSprop(n.parameters(), lr=0.003, eps=1e-3, weight_decay=0.1, centered=True),
    "adagrad": lambda n: optim.Adagrad(n.parameters()),
    "adagrad-options": lambda n: optim.Adagrad(
        n.parameters(), lr=0.1, lr_decay=0.05, weight_decay=0.1, initial_accumulator_value=0.2, eps=1e-3
    ),
    "adadelta": lambda n: optim.Adadelta(n.parameters()),
    "adadelta-options": lambda n: optim.Adadelta(n.parameters(), lr=0.5, rho=0.8, eps=1e-3, weight_decay=0.1),
    "lbfgs": lambda n: optim.LBFGS(n.parameters(), lr=0.2, max_iter=2, max_eval=3, history_size=5),
    "lbfgs-search": lambda n: optim.LBFGS(n.parameters(), max_iter=1, max_eval=9, line_search_fn="strong_wolfe"),
    "lbfgs-long": lambda n: optim.LBFGS(
        n.parameters(), lr=100, max_iter=1, max_eval=9, history_size=2, line_search_fn="strong_wolfe"
    ),
    "lbfgs-short": lambda n: optim.LBFGS(
        n.parameters(), lr=0.001, max_iter=2, max_eval=4, line_search_fn="strong_wolfe"
    ),
    "groups": grouped,
    "frozen": frozen,
}

SCHEDULES: dict[str, tuple[MakeOptimizer, MakeSchedule]] = {
    "step": (grouped, lambda o: schedules.StepLR(o, 7, 0.6)),
    "cosine": (grouped, lambda o: schedules.CosineAnnealingLR(o, STEPS, 0.002)),
    "warm-up": (sgd, lambda o: schedules.LinearLR(o, 0.1, total_iters=12)),
    "warm-up-and-cosine": (
        sgd,
        lambda o: schedules.ChainedScheduler(
            [schedules.LinearLR(o, 0.1, total_iters=12), schedules.CosineAnnealingLR(o, STEPS)]
        ),
    ),
    "one-cycle": (sgd, lambda o: schedules.OneCycleLR(o, 0.1, STEPS + 1)),
    "one-cycle-linear": (
        grouped,
        lambda o: schedules.OneCycleLR(
            o,
            [0.01, 0.01, 0.05],
            STEPS + 1,
            pct_start=0.45,
            anneal_strategy="linear",
            div_factor=10,
            final_div_factor=5,
        ),
    ),
    "plateau": (
        sgd,
        lambda o: schedules.ReduceLROnPlateau(o, factor=0.5, patience=2, threshold=0.05, cooldown=3, min_lr=0.005),
    ),
    "plateau-max": (sgd, lambda o: schedules.ReduceLROnPlateau(o, mode="max")),
}


def make_net() -> nn.Sequential:
    torch.manual_seed(1)
    return nn.Sequential(nn.Linear(3, 4), nn.Tanh(), nn.Linear(4, 2))


def train(
    x: torch.Tensor, y: torch.Tensor, make_optimizer: MakeOptimizer, make_schedule: MakeSchedule | None
) -> torch.Tensor:
    """The loss of every step, then the learning rate of every step, then the last parameters."""
    net = make_net()
    optimizer = make_optimizer(net)
    schedule = make_schedule(optimizer) if make_schedule else None

    def evaluate() -> float:
        net.zero_grad()
        loss = nn.functional.mse_loss(net(x), y)
        loss.backward()
        return loss.item()

    losses, rates = [], []
    for _ in range(STEPS):
        rates.append(optimizer.param_groups[0]["lr"])
        losses.append(optimizer.step(evaluate))
        if isinstance(schedule, schedules.ReduceLROnPlateau):
            schedule.step(losses[-1])
        elif schedule:
            schedule.step()
    return torch.cat([torch.tensor(losses + rates), nn.utils.parameters_to_vector(net.parameters()).detach()])


def main() -> None:
    torch.set_default_dtype(torch.float64)
    tensors = {"start": nn.utils.parameters_to_vector(make_net().parameters()).detach()}
    x = tensors["x"] = torch.randn(24, 3)
    y = tensors["y"] = torch.sin(x @ torch.randn(3, 2)) + 0.1 * torch.randn(24, 2)
    for name, make_optimizer in OPTIMIZERS.items():
        tensors[name] = train(x, y, make_optimizer, None)
    for name, (make_optimizer, make_schedule) in SCHEDULES.items():
        tensors[name] = train(x, y, make_optimizer, make_schedule)
    save_file(tensors, Path(__file__).with_name("optimizers.safetensors"), {"torch": torch.__version__})


if __name__ == "__main__":
    main()
