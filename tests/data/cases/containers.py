"""Modules that hold others."""

import torch
import torch.nn.functional as F
from fixtures import Family, disturbed, layer, learned, on_frames, parameters, random
from torch import nn

cases = Family(__file__)
linear, tanh = layer("Linear", inputSize=2, outputSize=2), layer("Tanh")
first = nn.Linear(2, 2)
state = parameters(first, "0.")
cases.module(layer("Sequential"), nn.Sequential(), random(2))
cases.module(layer("Sequential", modules=[layer("Linear", inputSize=2, outputSize=3), tanh, layer("Dropout"),
                                          layer("Linear", inputSize=3, outputSize=2)]),
             nn.Sequential(nn.Linear(2, 3), nn.Tanh(), nn.Dropout(), nn.Linear(3, 2)).eval(), random(3, 2),
             training=False)
cases.module(layer("Residual", modules=[linear, tanh]), lambda x: x + first(x).tanh(), random(3, 2), state=state)
cases.module(layer("ConcatTable", modules=[linear, layer("Identity")]), lambda x: [first(x), x], random(3, 2),
             state=state)
words = nn.Embedding(3, 2)
cases.module(layer("ParallelTable", modules=[tanh, layer("LookupTable", nIndex=3, nOutput=2)]),
             lambda x, i: [x.tanh(), words(i)], random(2, 3), torch.tensor([2, 0], dtype=torch.int32),
             state=parameters(words, "1."))
cases.module(layer("Concat", dimension=-1, modules=[linear, tanh]), lambda x: torch.cat([first(x), x.tanh()], -1),
             random(3, 2), state=state)
cases.module(layer("DepthConcat", dimension=1, modules=[tanh, layer("Narrow", dimension=2, offset=0)]),
             lambda x: torch.cat([x.tanh(), F.pad(x[:, :, :1], (1, 1))], 1), random(2, 1, 3))
cases.module(layer("Parallel", inputDimension=1, outputDimension=1, modules=[linear, tanh]),
             lambda x: torch.cat([first(x[:, 0]), x[:, 1].tanh()], 1), random(3, 2, 2), state=state)
cases.module(layer("MapTable", modules=[layer("Sequential", modules=[linear, tanh, layer("Dropout", p=0.2)])]),
             lambda *xs: [first(x).tanh() for x in xs], random(2, 2), random(2, 2), state=parameters(first, "0.0."),
             training=False)
norm = disturbed(nn.BatchNorm1d(2))
cases.module(layer("Bottle", modules=[layer("BatchNormalization", nOutput=2)]),
             lambda x: norm(x.flatten(0, 1)).view_as(x), random(2, 3, 2), state=parameters(norm, "0."))
cases.module(layer("Graph", nInputs=2, sources=[[-1], [0, -2, 0], [-2]], outputs=[1, 0],
                   modules=[linear, layer("CMulTable"), tanh]),
             lambda a, b: [first(a) * b * first(a), first(a)], random(2, 2), random(2, 2), state=state)

v, filters, g, bias = learned(2, 3), learned(2, 2, 2), learned(2), learned(2)
cases.module(layer("WeightNorm", modules=[layer("Linear", inputSize=3, outputSize=2)]),
             lambda x: F.linear(x, g[:, None] * F.normalize(v), bias), random(2, 3),
             state={"0.weight": v, "0.bias": bias, "g": g})
cases.module(layer("WeightNorm", outputDim=1,
                   modules=[layer("TemporalFullConvolution", inputFrameSize=2, outputFrameSize=2, kW=2)]),
             on_frames(lambda x: F.conv_transpose1d(x, g[:, None] * F.normalize(filters, dim=(0, 2)), bias)),
             random(2, 1, 2), state={"0.weight": filters, "0.bias": bias, "g": g})
cases.write()
