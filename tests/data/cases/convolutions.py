"""Convolutions, and LocallyConnected."""

import torch
import torch.nn.functional as F
from fixtures import Family, layer, learned, on_frames, parameters, random
from torch import Tensor, nn

cases = Family(__file__)


def planes(inputs: int, outputs: int) -> dict[str, int]:
    return {"nInputPlane": inputs, "nOutputPlane": outputs}


cases.module(layer("SpatialConvolution", **planes(2, 2), kW=2, kH=3, dW=2, padW=1), nn.Conv2d(2, 2, (3, 2), (1, 2), 1),
             random(2, 2, 2, 3))
cases.module(layer("SpatialConvolution", **planes(1, 2), kW=2, kH=1, bias=False), nn.Conv2d(1, 2, (1, 2), bias=False),
             random(1, 2, 3), batch_dim=None)
cases.module(layer("SpatialConvolution", **planes(2, 4), kW=2, kH=1, groups=2), nn.Conv2d(2, 4, (1, 2), groups=2),
             random(2, 2, 1, 3))
cases.module(layer("SpatialConvolutionMM", **planes(1, 1), kW=2, kH=1), nn.Conv2d(1, 1, (1, 2)), random(1, 1, 3),
             batch_dim=None)
cases.module(layer("SpatialDilatedConvolution", **planes(1, 2), kW=2, kH=2, padW=1, padH=0, dilationW=3, dilationH=2),
             nn.Conv2d(1, 2, 2, 1, (0, 1), (2, 3)), random(2, 1, 3, 3))
cases.module(layer("SpatialFullConvolution", **planes(2, 1), kW=3, kH=1, dW=2, padW=1, adjW=1),
             nn.ConvTranspose2d(2, 1, (1, 3), (1, 2), (0, 1), (0, 1)), random(2, 2, 2, 2))
cases.module(layer("SpatialDepthWiseConvolution", nInputPlane=2, multiplier=2, kW=2, kH=3, padW=1),
             nn.Conv2d(2, 4, (3, 2), padding=1, groups=2), random(1, 2, 2, 2))
cases.module(layer("SpatialDepthWiseConvolution", nInputPlane=2, multiplier=1, kW=2, kH=2, dW=2, padW=1),
             nn.Conv2d(2, 2, 2, (1, 2), 1, groups=2), random(2, 2, 1, 2))
cases.module(layer("VolumetricConvolution", **planes(1, 2), kT=2, kW=1, kH=2), nn.Conv3d(1, 2, (2, 2, 1)),
             random(1, 3, 2, 2), batch_dim=None)
cases.module(layer("VolumetricDilatedConvolution", **planes(1, 2), kT=2, kW=2, kH=1, padT=1, padW=0, dilationT=3,
                   dilationW=2), nn.Conv3d(1, 2, (2, 1, 2), padding=(1, 0, 0), dilation=(3, 1, 2)), random(1, 1, 3, 2, 4))
cases.module(layer("VolumetricFullConvolution", **planes(2, 2), kT=2, kW=3, kH=1, dW=2, padW=1, adjW=1, groups=2),
             nn.ConvTranspose3d(2, 2, (2, 1, 3), (1, 1, 2), (0, 0, 1), (0, 0, 1), 2), random(1, 2, 1, 2, 2))

frames = {"inputFrameSize": 4, "outputFrameSize": 2}
full = nn.ConvTranspose1d(4, 2, 3, 2, 1, 1)
cases.module(layer("TemporalFullConvolution", **frames, kW=3, dW=2, padW=1, adjW=1), on_frames(full), random(2, 2, 4),
             state=parameters(full))
weight, bias = learned(2, 6), learned(2)
cases.module(layer("TemporalConvolution", **frames, kW=3, padW=1, dilationW=2, groups=2),
             on_frames(lambda x: F.conv1d(x, weight.view(2, 3, 2).transpose(1, 2), bias, 1, 1, 2, 2)), random(2, 4, 4),
             state={"weight": weight, "bias": bias})
cases.module(layer("TemporalConvolution", inputFrameSize=3, outputFrameSize=2, kW=2),
             on_frames(lambda x: F.conv1d(x, weight.view(2, 2, 3).transpose(1, 2), bias)), random(3, 3),
             state={"weight": weight, "bias": bias}, batch_dim=None)


def locally_connected(x: Tensor, state: dict[str, Tensor], **window: tuple[int, int]) -> Tensor:
    filters = state["weight"]
    patches = F.unfold(x, (filters.shape[-2], filters.shape[-1]), **window).unflatten(-1, filters.shape[:2])
    return torch.einsum("...khw,hwok->...ohw", patches, filters.flatten(3)) + state["bias"]


strided = {"weight": learned(1, 2, 2, 2, 2, 2), "bias": learned(2, 1, 2)}
cases.module(layer("LocallyConnected", **planes(2, 2), iW=3, iH=2, kW=2, kH=2, dW=2, padW=1, padH=0),
             lambda x: locally_connected(x, strided, stride=(1, 2), padding=(0, 1)), random(4, 2, 2, 3), state=strided)
plain = {"weight": learned(2, 2, 2, 1, 1, 2), "bias": learned(2, 2, 2)}
cases.module(layer("SpatialConvolutionLocal", **planes(1, 2), iW=3, iH=2, kW=2, kH=1),
             lambda x: locally_connected(x, plain), random(1, 2, 3), state=plain, batch_dim=None)
cases.write()
