"""Connectionist temporal classification."""

import torch
import torch.nn.functional as F
from fixtures import Family, Function, Value, layer, random
from torch import Tensor

cases = Family(__file__)


def ctc(blank: int = 0, zero_infinity: bool = False) -> Function:
    def loss(x: Value, target: Value, reduction: str) -> Tensor:
        scores, lengths = (x, torch.full([x.shape[1]], len(x))) if isinstance(x, Tensor) else x
        return F.ctc_loss(scores.log_softmax(2), target[0], lengths, target[1], blank, reduction, zero_infinity)

    return loss


# Repeated labels, no labels, and as many labels as the steps allow.
target = [torch.tensor([[1, 1, 2], [2, 0, 0], [1, 2, 1], [2, 1, 0]]), torch.tensor([3, 0, 3, 2])]
cases.criterion(layer("CTCCriterion"), ctc(), [random(5, 4, 3), torch.tensor([5, 2, 3, 4])], target, batch_dim=None)
cases.criterion(layer("CTCCriterion", blank=3, sizeAverage=False), ctc(3), random(6, 4, 4), target, batch_dim=None)
cases.criterion(layer("CTCCriterion", zeroInfinity=True), ctc(0, True), random(3, 4, 3), target, batch_dim=None)
long_target = [torch.randint(1, 4, (1, 60)), torch.tensor([60])]
cases.criterion(layer("CTCCriterion"), ctc(), 5 * random(200, 1, 4), long_target, batch_dim=None, values_only=True)
cases.write()
