"""The test cases of wick's modules and criteria, with what PyTorch computes for them in Float64.

Each other script here holds a family of cases, and writes FAMILY.safetensors beside itself when it is run. They need
torch and safetensors. The C++ tests read only those files (tests/nn/model/catalogue.h), and run every check on each
case: PyTorch's values, the Jacobian checker, saving, ONNX and the steady state.

Line N of a file's metadata `cases` is case N's flags, a tab, and its description. Its tensors start with "N.":

    module      state.PATH, input, gradOutput    give   output, gradInput, grad.PATH, and after.PATH for a buffer
    criterion   input, target, gradLosses        give   loss, gradInput, losses, gradInputOfEach

The entries of a table are `input.0`, `input.1` and so on.
"""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

Function = Callable[..., Any]
Description = dict[str, object]
Value = Any  # a tensor, or a list or tuple of Values for a table

torch.set_default_dtype(torch.float64)


def layer(kind: str, **options: object) -> Description:
    return {"type": kind, **options}


def random(*sizes: int) -> Tensor:
    return torch.randn(sizes)


def learned(*sizes: int) -> Tensor:
    return random(*sizes).requires_grad_()


def parameters(module: nn.Module, prefix: str = "") -> dict[str, Tensor]:
    """With its floating buffers."""
    return {prefix + path: x for path, x in module.state_dict(keep_vars=True).items() if x.is_floating_point()}


def disturbed(module: nn.Module) -> nn.Module:
    """With nothing at a starting value, such as 0 or 1, that would hide a mistake."""
    for x in parameters(module).values():
        x.detach().uniform_(0.5, 1.5)
    return module


def on_frames(f: Function) -> Function:
    """For wick's (batch, frames, size), from PyTorch's (batch, size, frames)."""
    return lambda *xs: f(*(x.transpose(-2, -1) for x in xs)).transpose(-2, -1)


def named(name: str, value: Value) -> Iterator[tuple[str, Tensor]]:
    if isinstance(value, Tensor):
        yield name, value
    elif value is not None:
        for i, entry in enumerate(value):
            yield from named(f"{name}.{i}", entry)


def watched(value: Value) -> Value:
    if isinstance(value, Tensor):
        return value.clone().requires_grad_(value.is_floating_point())
    return [watched(entry) for entry in value]


def gradients(total: Tensor, of: dict[str, Tensor]) -> dict[str, Tensor]:
    wanted = {name: x for name, x in of.items() if x.requires_grad}
    if not wanted:
        return {}
    return dict(zip(wanted, torch.autograd.grad(total, list(wanted.values()), materialize_grads=True), strict=True))


class Family:
    def __init__(self, script: str) -> None:
        self.path = Path(script).with_suffix(".safetensors")
        self.lines: list[str] = []
        self.tensors: dict[str, Tensor] = {}
        torch.manual_seed(0)

    def module(self, description: Description, f: Function, *inputs: Value, state: dict[str, Tensor] | None = None,
               training: bool = True, batch_dim: int | None = 0, batch_of_one: bool = True, expect_zero: bool = False,
               output_batch_dim: int | None = None, values_only: bool = False, onnx: bool = True) -> None:
        """Adds a case in which the module computes `f(*inputs)`. Several inputs are a table.

        state         the parameters and buffers that `f` uses, under wick's paths; by default, those of `f` itself
        training      the mode in which the values hold
        batch_dim     of every input and output, or None if they have no such dimension
        output_batch_dim    0 if the outputs have the batch first, and the inputs do not
        batch_of_one, expect_zero    as in JacobianOptions
        values_only   for a case with ties, or with a gradient that is not the derivative: no other check runs on it
        onnx          false if the module has no ONNX rule
        """
        if state is None:
            state = parameters(f) if isinstance(f, nn.Module) else {}
        tensors = {"state." + path: x.detach().clone() for path, x in state.items()}
        given = watched(inputs)
        whole = given[0] if len(given) == 1 else given
        output = f(*given)
        grad_output = {name: torch.randn_like(y) for name, y in named("gradOutput", output)}
        total = torch.stack([(y * grad_output[name]).sum() for name, y in named("gradOutput", output)]).sum()
        tensors |= dict(named("input", whole)) | dict(named("output", output)) | grad_output
        tensors |= gradients(total, dict(named("gradInput", whole)) | {"grad." + path: x for path, x in state.items()})
        tensors |= {"after." + path: x for path, x in state.items() if not x.requires_grad}
        flags = {"evaluate": not training, "noBatch": batch_dim is None, f"batchDim={batch_dim}": bool(batch_dim),
                 "noBatchOfOne": not batch_of_one, "expectZero": expect_zero, "valuesOnly": values_only,
                 "batchFirstInOutput": output_batch_dim == 0, "noOnnx": not onnx}
        self.add(["module", *(flag for flag, on in flags.items() if on)], description, tensors)

    def criterion(self, description: Description, f: Function, x: Value, target: Value, batch_dim: int | None = 0,
                  each: bool = True, values_only: bool = False) -> None:
        """Adds a case in which the loss is `f(x, target, reduction=...)`, with "mean" or, without `sizeAverage`, "sum".

        Unless `each` is false, "none" gives what `forwardEach` must. The target may be None.
        """
        given = watched(x)
        loss = f(given, target, reduction="mean" if description.get("sizeAverage", True) else "sum")
        tensors = dict(named("input", given)) | dict(named("target", target)) | {"loss": loss}
        tensors |= gradients(loss, dict(named("gradInput", given)))
        if each:
            losses = f(given, target, reduction="none")
            tensors |= {"losses": losses, "gradLosses": torch.randn_like(losses)}
            tensors |= gradients((losses * tensors["gradLosses"]).sum(), dict(named("gradInputOfEach", given)))
        flags = {"noBatch": batch_dim is None, f"batchDim={batch_dim}": bool(batch_dim), "valuesOnly": values_only}
        self.add(["criterion", *(flag for flag, on in flags.items() if on)], description, tensors)

    def add(self, flags: list[str], description: Description, tensors: dict[str, Tensor]) -> None:
        for name, x in tensors.items():
            self.tensors[f"{len(self.lines)}.{name}"] = x.detach().clone(memory_format=torch.contiguous_format)
        self.lines.append(" ".join(flags) + "\t" + json.dumps(description, separators=(",", ":")))
        # A case's numbers do not depend on how many the one before it drew.
        torch.manual_seed(len(self.lines))

    def write(self) -> None:
        save_file(self.tensors, self.path, {"cases": "\n".join(self.lines)})
