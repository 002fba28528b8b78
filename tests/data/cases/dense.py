"""Layers with weights that act on rows."""

import torch
import torch.nn.functional as F
from fixtures import Family, layer, learned, parameters, random
from torch import nn

cases = Family(__file__)
sizes = {"inputSize": 3, "outputSize": 2}
w, b = learned(3, 2), learned(2)
cases.module(layer("Linear", **sizes), nn.Linear(3, 2), random(2, 2, 3))
cases.module(layer("Linear", **sizes, bias=False), nn.Linear(3, 2, False), random(3), batch_dim=None)
cases.module(layer("TransposedLinear", **sizes), lambda x: x @ w + b, random(2, 2, 3), state={"weight": w, "bias": b})
cases.module(layer("TransposedLinear", **sizes, bias=False), lambda x: x @ w, random(3), state={"weight": w},
             batch_dim=None)
cases.module(layer("Bilinear", inputSize1=2, inputSize2=3, outputSize=2), nn.Bilinear(2, 3, 2), random(2, 2),
             random(2, 3))
pieces = nn.Linear(3, 6)
cases.module(layer("Maxout", **sizes, maxoutNumber=3), lambda x: pieces(x).view(3, 3, 2).amax(1), random(3, 3),
             state=parameters(pieces))
rows = learned(2, 3)
cases.module(layer("Cosine", **sizes), lambda x: F.cosine_similarity(x[:, None], rows, 2), random(2, 3),
             state={"weight": rows})
cases.module(layer("Euclidean", **sizes), lambda x: torch.cdist(x, w.T), random(2, 3), state={"weight": w})

column, vector, one = learned(3, 1), learned(3), learned(1)
cases.module(layer("CMul", size=[3, 2]), lambda x: x * w.view(2, 3), random(2, 2, 3), state={"weight": w})
cases.module(layer("CMul", size=[3, 1]), lambda x: x * column, random(2, 3, 2), state={"weight": column})
cases.module(layer("CMul", size=[2, 3]), lambda x: x * rows.view(6), random(6), state={"weight": rows}, batch_dim=None)
cases.module(layer("CAdd", size=[3]), lambda x: x + vector, random(2, 3), state={"bias": vector})
cases.module(layer("Add", inputSize=3), lambda x: x + vector, random(2, 3), state={"bias": vector})
cases.module(layer("Add", inputSize=3, scalar=True), lambda x: x + one, random(2, 3), state={"bias": one})
cases.module(layer("Mul"), lambda x: x * one, random(2, 3), state={"weight": one})

cases.module(layer("LookupTable", nIndex=4, nOutput=2), nn.Embedding(4, 2), torch.tensor([[1, 3], [1, 0]]))
padded = layer("LookupTable", nIndex=3, nOutput=2, paddingValue=1)
cases.module(padded, nn.Embedding(3, 2, padding_idx=1), torch.tensor([2, 0]))
cases.module(padded, nn.Embedding(3, 2, padding_idx=1), torch.tensor([1, 2, 1, 0]), values_only=True)
cases.module(layer("OneHot", outputSize=4), lambda x: F.one_hot(x, 4).double(), torch.tensor([3, 1]),
             state={"one": torch.ones(1)}, expect_zero=True)
cases.write()
