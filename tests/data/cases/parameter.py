"""The bare learnable tensor."""

from fixtures import Family, layer, learned, random

cases = Family(__file__)
for size in ([], [2, 3]):
    weight = learned(*size)
    cases.module(layer("Parameter", size=size, value=0.5), lambda _, w=weight: w.clone(), random(2),
                 state={"weight": weight}, batch_dim=None, expect_zero=True, onnx=False)
cases.write()
