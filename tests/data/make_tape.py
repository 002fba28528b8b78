"""Writes tape.safetensors: PyTorch's gradients at kinks, and what its distributions compute. It needs torch."""

from collections.abc import Callable
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor
from torch import distributions as d
from torch.nn import functional as f

torch.set_default_dtype(torch.float64)
torch.manual_seed(0)

# Zeros, the bounds -1 and 1, and ties along both dimensions.
x = torch.tensor([[0.0, 1.0, -1.0, 1.0, 0.0], [0.0, 1.0, 0.5, -1.0, -1.0]])
kinks: dict[str, Callable[[Tensor], Tensor]] = {
    "abs": torch.abs,
    "sign": lambda x: torch.sign(x) * x,
    "relu": torch.relu,
    "elu": lambda x: f.elu(x, 0.5),
    "clamp": lambda x: x.clamp(-1, 1),
    "clampNarrow": lambda x: x.clamp(0, 0.5),
    "maximum": lambda x: torch.maximum(x[0], x[1]),
    "minimum": lambda x: torch.minimum(x[0], x[1]),
    "maximumWithNumber": lambda x: torch.maximum(x, torch.tensor(0.0)),
    "minimumWithNumber": lambda x: torch.minimum(x, torch.tensor(0.0)),
    "max": torch.max,
    "min": torch.min,
    "maxAlong": lambda x: x.max(1).values,
    "minAlong": lambda x: x.min(0).values,
    "norm": lambda x: torch.linalg.vector_norm(x[:, 0]),
    "sqrt": lambda x: torch.sqrt(x + 1),
    "log": lambda x: torch.log(x + 1),
    "pow0": lambda x: x**0.0,
    "pow1": lambda x: x**1.0,
    "powHalf": lambda x: (x + 1) ** 0.5,
    "atan2": lambda x: torch.atan2(x[0], x[1]),
    "where": lambda x: torch.where(x > 0, x, 2 * x),
    "logSumExpMasked": lambda x: torch.logsumexp(torch.where(x > 0, x, -torch.inf), 1),
}
tensors = {"x": x}
for name, function in kinks.items():
    given = x.clone().requires_grad_()
    y = function(given)
    weights = torch.rand_like(y) + 1
    tensors |= {f"{name}.weights": weights, f"{name}.gradient": torch.autograd.grad((y * weights).sum(), given)[0]}

mean, deviation, value = torch.randn(2, 3), torch.rand(3) + 0.5, torch.rand(2, 3) * 1.8 - 0.9
logits, classes, bits = torch.randn(2, 3) * 2, torch.randint(3, (4, 2)), torch.randint(2, (2, 3)).double()
logits[0, 0] = 40
masked = logits.clone()
masked[:, 0] = -torch.inf
tensors |= {
    "mean": mean,
    "deviation": deviation,
    "value": value,
    "logits": logits,
    "masked": masked,
    "classes": classes,
    "bits": bits,
    "normal.logProbability": d.Normal(mean, deviation).log_prob(value),
    "normal.entropy": d.Normal(mean, deviation).entropy(),
    "tanhNormal.logProbability": d.TransformedDistribution(d.Normal(mean, deviation), d.TanhTransform()).log_prob(value),
    "categorical.logProbability": d.Categorical(logits=logits).log_prob(classes),
    "categorical.entropy": d.Categorical(logits=logits).entropy(),
    "masked.entropy": d.Categorical(logits=masked).entropy(),
    "bernoulli.logProbability": d.Bernoulli(logits=logits).log_prob(bits),
    "bernoulli.entropy": d.Bernoulli(logits=logits).entropy(),
}
save_file({name: t.contiguous() for name, t in tensors.items()}, Path(__file__).with_name("tape.safetensors"))
