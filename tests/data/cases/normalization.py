"""Normalisation over a batch and within a sample."""

import torch
import torch.nn.functional as F
from fixtures import Family, disturbed, layer, random
from torch import nn

cases = Family(__file__)
cases.module(layer("BatchNormalization", nOutput=2), disturbed(nn.BatchNorm1d(2)), random(4, 2), batch_of_one=False)
cases.module(layer("SpatialBatchNormalization", nOutput=2), disturbed(nn.BatchNorm2d(2)), random(2, 2, 2, 2))
cases.module(layer("SpatialBatchNormalization", nOutput=2, eps=0.1), disturbed(nn.BatchNorm2d(2, 0.1)).eval(),
             random(2, 2, 1, 2), training=False, values_only=True)
cases.module(layer("SpatialBatchNormalization", nOutput=2, momentum=0.3, affine=False),
             disturbed(nn.BatchNorm2d(2, momentum=0.3, affine=False)), random(2, 2, 1, 3))
cases.module(layer("VolumetricBatchNormalization", nOutput=2), disturbed(nn.BatchNorm3d(2)), random(2, 2, 2, 1, 2))
cases.module(layer("LayerNorm", size=[4], affine=False), nn.LayerNorm(4, elementwise_affine=False), random(3, 4))
cases.module(layer("LayerNorm", size=[2, 2]), disturbed(nn.LayerNorm([2, 2])), random(2, 2, 2))
cases.module(layer("RMSNorm", size=[4]), disturbed(nn.RMSNorm(4, 1e-6)), random(3, 4))
cases.module(layer("GroupNorm", nGroups=2, nOutput=4), disturbed(nn.GroupNorm(2, 4)), random(2, 4, 2))
cases.module(layer("InstanceNorm", nOutput=2), nn.InstanceNorm1d(2), random(2, 2, 3))
tracking = layer("InstanceNorm", nOutput=2, eps=0.01, momentum=0.3, affine=True, trackRunningStats=True)
cases.module(tracking, disturbed(nn.InstanceNorm2d(2, 0.01, 0.3, True, True)), random(2, 2, 2, 2))
cases.module(tracking, disturbed(nn.InstanceNorm3d(2, 0.01, 0.3, True, True)).eval(), random(1, 2, 2, 1, 2),
             training=False, values_only=True)
cases.module(layer("SpatialCrossMapLRN", size=4, alpha=0.5), nn.LocalResponseNorm(4, 0.5), random(2, 5, 1, 1))
cases.module(layer("Normalize", p=2, eps=0), F.normalize, random(2, 3))
cases.module(layer("Normalize", p=1.5, eps=0), lambda x: F.normalize(x, 1.5), random(2, 3))
cases.module(layer("Normalize", p="inf", eps=0), lambda x: F.normalize(x, torch.inf), random(2, 3))
cases.write()
