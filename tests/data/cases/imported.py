"""ImportedGraph, with a layer, a kernel, a parameter of its own and shape arithmetic."""

import torch
from fixtures import Family, layer, learned, random
from torch import Tensor

family = Family(__file__)
weight, bias, gain = learned(3, 4), learned(3), learned(3)


def attend_and_flatten(x: Tensor) -> Tensor:
    h = torch.nn.functional.linear(x, weight, bias)
    return (torch.softmax(h @ h.transpose(1, 2) * 0.5, -1) @ h + gain).flatten(1)


program = [
    [["x", 0, 1, ["batch", 2, 4]]],
    [["y", 9, 1]],
    [["gain", 1, 1, "parameter", [3]], ["", 2, 7, "constant", [1], [6]]],
    [
        ["Layer", "fc", [0], [3], []],
        ["Transpose", "", [3], [4], [["perm", [0, 2, 1]]]],
        ["Attention", "attention", [3, 4, 3], [5], [["scale", 0.5]]],
        ["Add", "", [5, 1], [6], []],
        ["Shape", "", [0], [7], [["end", 1]]],
        ["Concat", "", [7, 2], [8], [["axis", 0]]],
        ["Reshape", "", [6, 8], [9], [["allowzero", 1]]],
    ],
    [["fc.weight", "onnx::MatMul_7"]],
]
family.module(
    layer("ImportedGraph", program=program, fc=layer("Linear", inputSize=4, outputSize=3)),
    attend_and_flatten,
    random(3, 2, 4),
    state={"onnx::MatMul_7": weight, "fc.bias": bias, "gain": gain},
)
family.write()
