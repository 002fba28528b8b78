"""Padding and upsampling."""

from fixtures import Family, layer, on_frames, random
from torch import nn

cases = Family(__file__)
frames, image, volume = random(2, 3, 2), random(2, 1, 2, 3), random(1, 1, 2, 2, 3)
edges = {"pad_l": 2, "pad_r": -1, "pad_t": 0, "pad_b": 1}
sides = {"pleft": 2, "pright": 0, "ptop": 0, "pbottom": 1, "pfront": 1, "pback": 0}
cases.module(layer("TemporalZeroPadding", pad_l=2, pad_r=-1), on_frames(nn.ZeroPad1d((2, -1))), frames)
cases.module(layer("TemporalReflectionPadding", pad_l=2, pad_r=1), on_frames(nn.ReflectionPad1d((2, 1))), frames)
cases.module(layer("TemporalReplicationPadding", pad_l=1), on_frames(nn.ReplicationPad1d(1)), frames)
cases.module(layer("SpatialZeroPadding", **edges), nn.ZeroPad2d((2, -1, 0, 1)), image)
cases.module(layer("SpatialReflectionPadding", pad_l=1), nn.ReflectionPad2d(1), image[0])
cases.module(layer("SpatialReplicationPadding", **edges), nn.ReplicationPad2d((2, -1, 0, 1)), image)
cases.module(layer("VolumetricZeroPadding", **sides), nn.ZeroPad3d((2, 0, 0, 1, 1, 0)), volume)
cases.module(layer("VolumetricReflectionPadding", **sides), nn.ReflectionPad3d((2, 0, 0, 1, 1, 0)), volume)
cases.module(layer("VolumetricReplicationPadding", **sides), nn.ReplicationPad3d((2, 0, 0, 1, 1, 0)), volume)
cases.module(layer("TemporalCircularPadding", pad_l=3, pad_r=1), on_frames(nn.CircularPad1d((3, 1))), frames)
cases.module(layer("SpatialCircularPadding", **edges), nn.CircularPad2d((2, -1, 0, 1)), image)
cases.module(layer("VolumetricCircularPadding", **sides), nn.CircularPad3d((2, 0, 0, 1, 1, 0)), volume)

cases.module(layer("TemporalUpSamplingNearest", scale=3), on_frames(nn.Upsample(None, 3)), frames)
cases.module(layer("TemporalUpSamplingLinear", scale=3), on_frames(nn.Upsample(None, 3, "linear", True)), frames)
cases.module(layer("SpatialUpSamplingNearest", scale=2), nn.Upsample(None, 2), image)
cases.module(layer("SpatialUpSamplingBilinear", scale=2), lambda x: nn.Upsample(None, 2, "bilinear", True)(x[None])[0],
             image[0])
cases.module(layer("VolumetricUpSamplingNearest", scale=2), nn.Upsample(None, 2), volume[..., :2])
cases.module(layer("VolumetricUpSamplingTrilinear", scale=2), nn.Upsample(None, 2, "trilinear", True), volume[..., :2])
cases.module(layer("UpsampleTo", size=[3, 7]), nn.Upsample((3, 7)), image)
cases.module(layer("UpsampleTo", size=[5, 2], mode="bilinear"), nn.Upsample((5, 2), mode="bilinear"), image)
cases.module(layer("UpsampleTo", size=[1, 5], mode="bicubic", alignCorners=True),
             nn.Upsample((1, 5), mode="bicubic", align_corners=True), image)
cases.module(layer("UpsampleTo", size=[4], mode="linear", alignCorners=True),
             on_frames(nn.Upsample(4, mode="linear", align_corners=True)), frames)
cases.module(layer("UpsampleBy", scale=[2, 1.5], mode="bicubic"), nn.Upsample(None, (2, 1.5), "bicubic"), image)
cases.module(layer("UpsampleBy", scale=[2.5], mode="nearest-exact"), on_frames(nn.Upsample(None, 2.5, "nearest-exact")),
             frames)
cases.module(layer("UpsampleBy", scale=[0.5, 2, 1.5], mode="trilinear"), nn.Upsample(None, (0.5, 2, 1.5), "trilinear"),
             volume)
cases.write()
