"""Functions of each element, the softmaxes and dropout."""

import torch
import torch.nn.functional as F
from fixtures import Family, disturbed, layer, random
from torch import Tensor, nn

cases = Family(__file__)


def wide() -> Tensor:
    """Numbers on both sides of every bend, and near none."""
    return torch.tensor([[-7, -3.6, -2.2, -0.8, -0.3], [0.3, 0.8, 2.2, 3.6, 7]]) + 0.1 * torch.rand(2, 5)


def with_gradient(value: Tensor, source: Tensor) -> Tensor:
    return value.detach() + source - source.detach()


for description, f in [
    (layer("Abs"), torch.abs),
    (layer("AddConstant", constant_scalar=2), lambda x: x + 2),
    (layer("Clamp", max_value=0.5), nn.Hardtanh(-1, 0.5)),
    (layer("CReLU", nInputDims=1), lambda x: torch.cat([x, -x], 1).relu()),
    (layer("ELU", alpha=0.7), nn.ELU(0.7)),
    (layer("Exp"), torch.exp),
    (layer("GELU"), nn.GELU()),
    (layer("GELU", approximate="tanh"), nn.GELU("tanh")),
    (layer("HardShrink"), nn.Hardshrink()),
    (layer("Hardsigmoid"), lambda x: F.relu6(x + 3) / 6),  # nn.Hardsigmoid rounds its slope to Float32
    (layer("Hardswish"), nn.Hardswish()),
    (layer("HardTanh", min_value=-0.5), nn.Hardtanh(-0.5)),
    (layer("LeakyReLU", negval=0.2), nn.LeakyReLU(0.2)),
    (layer("LogSigmoid"), nn.LogSigmoid()),
    (layer("Mish"), nn.Mish()),
    (layer("MulConstant", constant_scalar=2), lambda x: x * 2),
    (layer("Power", p=3), lambda x: x**3),
    (layer("PReLU"), nn.PReLU(init=0.3)),
    (layer("ReLU"), nn.ReLU()),
    (layer("ReLU6"), nn.ReLU6()),
    (layer("SELU"), nn.SELU()),
    (layer("Sigmoid"), nn.Sigmoid()),
    (layer("SiLU"), nn.SiLU()),
    (layer("SoftPlus", beta=2), nn.Softplus(2)),
    (layer("SoftShrink"), nn.Softshrink()),
    (layer("SoftSign"), nn.Softsign()),
    (layer("Square"), torch.square),
    (layer("Tanh"), nn.Tanh()),
    (layer("TanhShrink"), nn.Tanhshrink()),
    (layer("Threshold", threshold=0.1, val=2), nn.Threshold(0.1, 2)),
]:
    cases.module(description, f, wide())
cases.module(layer("Sqrt"), torch.sqrt, wide().abs())
cases.module(layer("Log"), torch.log, wide().abs())
cases.module(layer("PReLU", nOutputPlane=3), disturbed(nn.PReLU(3)), random(2, 3, 2))
cases.module(layer("GatedLinearUnit"), nn.GLU(), random(3, 4))

cases.module(layer("SoftMax"), nn.Softmax(-1), random(3, 4))
cases.module(layer("SoftMin"), nn.Softmin(-1), random(3, 4))
cases.module(layer("LogSoftMax"), nn.LogSoftmax(-1), random(2, 2, 3))
cases.module(layer("SpatialSoftMax"), nn.Softmax2d(), random(2, 3, 1, 2))
cases.module(layer("SpatialLogSoftMax"), nn.LogSoftmax(0), random(3, 1, 2))

# No two libraries draw the same noise, so these values are of evaluation. The Jacobian checker runs both modes.
cases.module(layer("RReLU"), F.rrelu, wide(), training=False)
cases.module(layer("Dropout", p=0.3), nn.Dropout(0.3).eval(), wide(), training=False)
cases.module(layer("Dropout", p=0.3, v1=True), lambda x: 0.7 * x, wide(), training=False)
cases.module(layer("SpatialDropout", p=0.3), lambda x: 0.7 * x, random(2, 4, 1, 2), training=False)
cases.module(layer("VolumetricDropout", p=0.3), lambda x: 0.7 * x, random(6, 2, 1, 1), training=False)

# Only with the first argument of each is the gradient the derivative.
cases.module(layer("GradientReversal", **{"lambda": -1}), nn.Identity(), random(2, 3))
cases.module(layer("GradientReversal", **{"lambda": 0.5}), lambda x: with_gradient(x, -0.5 * x), random(2, 3),
             values_only=True)
cases.module(layer("L1Penalty", l1weight=0), nn.Identity(), random(2, 3))


def penalised(x: Tensor) -> Tensor:
    x.register_hook(lambda gradient: gradient + 0.25 * x.detach().sign())
    return x.clone()


cases.module(layer("L1Penalty", l1weight=0.25), penalised, random(2, 3), values_only=True)
cases.write()
