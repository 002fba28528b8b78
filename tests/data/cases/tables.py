"""Layers that combine, make and rearrange tables."""

from functools import reduce

import torch
import torch.nn.functional as F
from fixtures import Family, layer, random
from torch import Tensor

cases = Family(__file__)


def several(count: int) -> list[Tensor]:
    return [random(2, 3) for _ in range(count)]


for kind, combine in [("CAddTable", torch.add), ("CMulTable", torch.mul), ("CMaxTable", torch.maximum),
                      ("CMinTable", torch.minimum)]:
    cases.module(layer(kind), lambda *xs, combine=combine: reduce(combine, xs), *several(3))
    cases.module(layer(kind), lambda *xs, combine=combine: reduce(combine, xs), random(2, 1, 3), random(2, 2, 1),
                 random(3), batch_dim=None)
for kind, combine in [("CSubTable", torch.sub), ("CDivTable", torch.div)]:
    cases.module(layer(kind), combine, random(2, 3), random(2, 3).abs() + 0.5)
    cases.module(layer(kind), combine, random(2, 1, 3), random(2, 2, 1).abs() + 0.5)
cases.module(layer("MixtureTable"), lambda gater, experts: torch.einsum("be,ebi->bi", gater, torch.stack(experts)),
             random(2, 2), several(2))
cases.module(layer("MixtureTable", dim=2), lambda gater, experts: torch.einsum("be,bie->bi", gater, experts),
             random(2, 2), random(2, 3, 2))

cases.module(layer("MatMul"), torch.matmul, random(2, 1, 2, 3), random(2, 3, 2), batch_dim=None)
cases.module(layer("MatMul"), torch.matmul, random(3), random(2, 3, 2), batch_dim=None)
cases.module(layer("MM", transA=True), lambda a, b: a.mT @ b, random(2, 3, 2), random(2, 3, 1))
cases.module(layer("MV", trans=True), lambda m, v: torch.einsum("bij,bi->bj", m, v), random(2, 3, 2), random(2, 3))
cases.module(layer("DotProduct"), torch.linalg.vecdot, *several(2))
cases.module(layer("CosineDistance"), F.cosine_similarity, *several(2))
for p in (1, 2, 3):
    cases.module(layer("PairwiseDistance", p=p), lambda a, b, p=p: F.pairwise_distance(a, b, p, 0), *several(2))

cases.module(layer("JoinTable", dimension=-1), lambda *xs: torch.cat(xs, -1), random(2, 3), random(2, 1))
cases.module(layer("SplitTable", dimension=-1), lambda x: x.unbind(-1), random(3, 2))
cases.module(layer("SelectTable", index=-1), lambda *xs: xs[-1], random(2), several(2))
cases.module(layer("NarrowTable", offset=1, length=2), lambda *xs: xs[1:], *several(3))
cases.module(layer("FlattenTable"), lambda a, rest: [a, *rest], random(2), several(2))
cases.write()
