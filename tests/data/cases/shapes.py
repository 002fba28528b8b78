"""Layers that rearrange or reduce one tensor."""

import torch
from fixtures import Family, layer, random
from torch import nn

cases = Family(__file__)
cases.module(layer("Identity"), lambda a, b: [a, b], random(2), [random(2, 2), random(2)])
cases.module(layer("Contiguous"), nn.Identity(), random(2, 3))
cases.module(layer("Flatten"), nn.Flatten(), random(2, 3, 2))
cases.module(layer("Reshape", size=[-1, 2]), lambda x: x.reshape(2, -1, 2), random(2, 2, 3))
cases.module(layer("View", size=[3, 2]), lambda x: x.view(2, 3, 2), random(2, 6))
cases.module(layer("Squeeze", numInputDims=2), lambda x: x.squeeze(1), random(2, 1, 3))
cases.module(layer("Unsqueeze", pos=-1), lambda x: x.unsqueeze(-1), random(2, 3))
cases.module(layer("Select", dimension=1, index=-1), lambda x: x[:, -1], random(2, 3, 2))
cases.module(layer("Narrow", dimension=1, offset=-3, length=-2), lambda x: x[:, -3:-1], random(3, 4))
cases.module(layer("Transpose", permutations=[[0, 1], [1, 2]]), lambda x: x.transpose(0, 1).transpose(1, 2),
             random(2, 3, 2), batch_dim=None)
cases.module(layer("Replicate", nfeatures=2, ndim=1), lambda x: x[:, None].expand(-1, 2, -1), random(2, 3))
cases.module(layer("Padding", dim=0, pad=2, nInputDim=1, value=3, index=1),
             lambda x: torch.cat([x[:, :-1], torch.full((2, 2), 3.0), x[:, -1:]], 1), random(2, 3))
cases.module(layer("Index", dimension=1), lambda x, i: x.index_select(1, i), random(3, 4), torch.tensor([3, 1]),
             batch_dim=None)
cases.module(layer("PixelShuffle", upscaleFactor=2), nn.PixelShuffle(2), random(2, 4, 1, 2))

cases.module(layer("Sum"), lambda x: x.sum(0), random(3, 4), batch_dim=None)
cases.module(layer("Sum", dimension=1, nInputDims=2, sizeAverage=True, squeeze=False), lambda x: x.mean(2, True),
             random(2, 2, 3))
cases.module(layer("Mean", dimension=-1), lambda x: x.mean(-1), random(3, 4))
cases.module(layer("Max", dimension=1), lambda x: x.amax(1), random(3, 4))
cases.module(layer("Min"), lambda x: x.amin(0), random(3, 4), batch_dim=None)
cases.write()
