"""Pooling and unpooling."""

import torch.nn.functional as F
from fixtures import Family, Function, layer, on_frames, random
from torch import nn

cases = Family(__file__)
frames, image, volume = random(2, 5, 2), random(1, 2, 3, 5), random(1, 1, 3, 3, 4)
cases.module(layer("TemporalMaxPooling", kW=2), on_frames(nn.MaxPool1d(2)), frames)
cases.module(layer("SpatialMaxPooling", kW=2, kH=3, dH=1, padH=1, ceil_mode=True),
             nn.MaxPool2d((3, 2), (1, 2), (1, 0), ceil_mode=True), image)
cases.module(layer("VolumetricMaxPooling", kT=2, kW=3, kH=1, ceil_mode=True), nn.MaxPool3d((2, 1, 3), ceil_mode=True),
             volume)
cases.module(layer("TemporalAveragePooling", kW=3, dW=2, padW=1, count_include_pad=False),
             on_frames(nn.AvgPool1d(3, 2, 1, count_include_pad=False)), frames)
cases.module(layer("SpatialAveragePooling", kW=3, kH=2, dW=2, padW=1, ceil_mode=True),
             nn.AvgPool2d((2, 3), (1, 2), (0, 1), ceil_mode=True), random(2, 1, 2, 4))
cases.module(layer("VolumetricAveragePooling", kT=2, kW=3, kH=2, ceil_mode=True),
             nn.AvgPool3d((2, 2, 3), ceil_mode=True), volume)
cases.module(layer("TemporalLPPooling", pnorm=3, kW=2), on_frames(nn.LPPool1d(3, 2)), frames.abs())
cases.module(layer("SpatialLPPooling", nInputPlane=2, pnorm=2, kW=3, kH=2, dW=1), nn.LPPool2d(2, (2, 3), (2, 1)), image)
cases.module(layer("VolumetricLPPooling", pnorm=4, kT=3, kW=2, kH=1), nn.LPPool3d(4, (3, 1, 2)), volume)
cases.module(layer("TemporalAdaptiveAveragePooling", W=3), on_frames(nn.AdaptiveAvgPool1d(3)), frames)
cases.module(layer("TemporalAdaptiveMaxPooling", W=7), on_frames(nn.AdaptiveMaxPool1d(7)), frames)
cases.module(layer("SpatialAdaptiveAveragePooling", W=2, H=1), nn.AdaptiveAvgPool2d((1, 2)), random(2, 2, 3))
cases.module(layer("SpatialAdaptiveMaxPooling", W=3, H=2), nn.AdaptiveMaxPool2d((2, 3)), image)
cases.module(layer("VolumetricAdaptiveAveragePooling", T=2, W=3, H=1), nn.AdaptiveAvgPool3d((2, 1, 3)), volume)
largest = layer("VolumetricAdaptiveMaxPooling", T=2, W=3, H=1)
cases.module(largest, nn.AdaptiveMaxPool3d((2, 1, 3)), volume)
cases.module(largest, nn.AdaptiveMaxPool3d((2, 1, 3)), volume.round(), values_only=True)  # with ties


def unpool(pool: Function, undo: Function, size: object, padding: int) -> Function:
    return lambda y, x: undo(y, pool(x, size, size, padding, return_indices=True)[1], size, size, padding, x.shape)


cases.module(layer("TemporalMaxUnpooling", kW=2), on_frames(unpool(F.max_pool1d, F.max_unpool1d, 2, 0)),
             random(2, 2, 2), frames)
cases.module(layer("SpatialMaxUnpooling", kW=3, kH=2, padW=1, padH=1), unpool(F.max_pool2d, F.max_unpool2d, (2, 3), 1),
             random(1, 2, 2, 2), image)
cases.module(layer("VolumetricMaxUnpooling", kT=3, kW=2, kH=1), unpool(F.max_pool3d, F.max_unpool3d, (3, 1, 2), 0),
             random(1, 1, 1, 3, 2), volume)
cases.write()
