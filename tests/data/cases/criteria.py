"""Criteria."""

from functools import partial

import torch
import torch.nn.functional as F
from fixtures import Family, Function, Value, layer, random
from torch import Tensor

cases = Family(__file__)
labels = torch.tensor([2, 0, 2, 1])
weights = [1, 2, 0.5]
weight = torch.tensor(weights)


def signs(*sizes: int) -> Tensor:
    return (torch.arange(torch.Size(sizes).numel()) % 2 * 2.0 - 1).view(sizes)


def classes_last(f: Function, **options: object) -> Function:
    return lambda x, t, reduction: f(x.movedim(-1, 1), t.movedim(-1, 1) if t.is_floating_point() else t,
                                     reduction=reduction, **options)


def of_table(f: Function, **options: object) -> Function:
    return lambda xs, t, reduction: f(*xs, *([] if t is None else [t]), reduction=reduction, **options)


cases.criterion(layer("MSECriterion"), F.mse_loss, random(3, 2), random(3, 2))
cases.criterion(layer("MSECriterion", sizeAverage=False), F.mse_loss, random(3), random(3))
cases.criterion(layer("AbsCriterion"), F.l1_loss, random(2, 3), random(2, 3))
cases.criterion(layer("SmoothL1Criterion"), F.smooth_l1_loss, random(2, 4), random(2, 4))
cases.criterion(layer("HuberCriterion", delta=0.7), partial(F.huber_loss, delta=0.7), random(2, 4), random(2, 4))
counts = torch.tensor([[0.0, 1, 2], [5, 0, 3]])
cases.criterion(layer("PoissonNLLCriterion"), F.poisson_nll_loss, random(2, 3), counts)
cases.criterion(layer("PoissonNLLCriterion", logInput=False, full=True, eps=0.01),
                partial(F.poisson_nll_loss, log_input=False, full=True, eps=0.01), random(2, 3).exp(), counts)


def gaussian(**options: object) -> Function:
    return lambda xs, t, reduction: F.gaussian_nll_loss(xs[0], t, xs[1], reduction=reduction, **options)


cases.criterion(layer("GaussianNLLCriterion"), gaussian(), [random(2, 3), random(2, 3).exp()], random(2, 3))
cases.criterion(layer("GaussianNLLCriterion", full=True), gaussian(full=True), [random(3, 3), random(3).exp()],
                random(3, 3))
cases.criterion(layer("GaussianNLLCriterion", eps=0.5), gaussian(eps=0.5), [random(2, 3), torch.tensor([[0.1], [2]])],
                random(2, 3), values_only=True)
cases.criterion(layer("DistKLDivCriterion"), lambda x, t, reduction: F.kl_div(x, t, reduction="none") if (
    reduction == "none") else F.kl_div(x, t, reduction="sum") / x.numel(), random(2, 3), random(2, 3).softmax(1))
cases.criterion(layer("DistKLDivCriterion", batchMean=True),
                lambda x, t, reduction: F.kl_div(x, t, reduction=reduction.replace("mean", "batchmean")),
                random(3, 2, 2), random(3, 2, 2).softmax(2))
cases.criterion(layer("BCECriterion", weights=weights), partial(F.binary_cross_entropy, weight=weight),
                random(2, 3).sigmoid(), random(2, 3).sigmoid())
cases.criterion(layer("BCEWithLogitsCriterion"), F.binary_cross_entropy_with_logits, random(2, 3), random(2, 3).sigmoid())
# PyTorch's terms are the samples' means, and wick's the elements.
cases.criterion(layer("MultiLabelSoftMarginCriterion", weights=weights),
                partial(F.multilabel_soft_margin_loss, weight=weight), random(2, 3), signs(2, 3).relu(), each=False)

cases.criterion(layer("ClassNLLCriterion"), F.nll_loss, random(4, 3), labels)
cases.criterion(layer("ClassNLLCriterion", weights=weights, sizeAverage=False), classes_last(F.nll_loss, weight=weight),
                random(2, 2, 3), labels.view(2, 2))
cases.criterion(layer("SpatialClassNLLCriterion", ignoreIndex=0), partial(F.nll_loss, ignore_index=0),
                random(2, 3, 1, 2), labels.view(2, 1, 2))
cases.criterion(layer("CrossEntropyCriterion", weights=weights), partial(F.cross_entropy, weight=weight), random(4, 3),
                torch.tensor([2, -100, 0, 1]))
cases.criterion(layer("CrossEntropyCriterion"), F.cross_entropy, random(40), labels[0], batch_dim=None)
smoothed = {"weight": weight, "label_smoothing": 0.2}
cases.criterion(layer("CrossEntropyCriterion", weights=weights, ignoreIndex=0, labelSmoothing=0.2),
                partial(F.cross_entropy, ignore_index=0, **smoothed), random(4, 3), labels)
cases.criterion(layer("CrossEntropyCriterion", weights=weights, labelSmoothing=0.2),
                classes_last(F.cross_entropy, **smoothed), random(2, 2, 3), random(2, 2, 3).softmax(2))
cases.criterion(layer("CrossEntropyCriterion", sizeAverage=False), F.cross_entropy, random(2, 3), torch.rand(2, 3))
cases.criterion(layer("MultiMarginCriterion", weights=weights), partial(F.multi_margin_loss, weight=weight),
                random(4, 3), labels)
cases.criterion(layer("MultiMarginCriterion", p=2, margin=1.5), partial(F.multi_margin_loss, p=2, margin=1.5),
                random(4, 3), labels)
cases.criterion(layer("MultiLabelMarginCriterion"), F.multilabel_margin_loss, random(2, 3),
                torch.tensor([[2, 0, -1], [1, -1, 2]]))

cases.criterion(layer("MarginCriterion"), lambda x, t, reduction: F.margin_ranking_loss(
    x, torch.zeros_like(x), t, 1, reduction=reduction), random(2, 4), signs(2, 4))
cases.criterion(layer("SoftMarginCriterion"), F.soft_margin_loss, random(2, 3), signs(2, 3))
cases.criterion(layer("HingeEmbeddingCriterion", margin=0.5), partial(F.hinge_embedding_loss, margin=0.5),
                random(2, 4), signs(2, 4))
cases.criterion(layer("MarginRankingCriterion"), of_table(F.margin_ranking_loss, margin=1),
                [random(2, 4), random(2, 4)], signs(2, 4))
cases.criterion(layer("CosineEmbeddingCriterion", margin=-0.5), of_table(F.cosine_embedding_loss, margin=-0.5),
                [random(3, 4), random(3, 4)], signs(3))
cases.criterion(layer("TripletMarginCriterion"), of_table(F.triplet_margin_loss), list(random(3, 4, 3)), None)
cases.criterion(layer("TripletMarginCriterion", margin=0.5, p=3, eps=0.1, swap=True),
                of_table(F.triplet_margin_loss, margin=0.5, p=3, eps=0.1, swap=True), list(random(3, 2, 3, 2)), None)


def multi(x: Tensor, t: Tensor, reduction: str) -> Tensor:
    return 2 * F.cross_entropy(x, t, reduction=reduction) + 0.5 * F.multi_margin_loss(x, t, reduction=reduction)


def parallel(xs: Value, ts: Value, reduction: str) -> Tensor:
    return F.cross_entropy(xs[0], ts[0], reduction=reduction) + 3 * F.mse_loss(xs[1], ts[1], reduction=reduction)


cases.criterion(layer("MultiCriterion", weights=[2, 0.5],
                      criterions=[layer("CrossEntropyCriterion"), layer("MultiMarginCriterion")]),
                multi, random(4, 3), labels)
cases.criterion(layer("ParallelCriterion", weights=[1, 3],
                      criterions=[layer("CrossEntropyCriterion"), layer("MSECriterion")]),
                parallel, [random(4, 3), random(4)], [labels, random(4)])
cases.write()
