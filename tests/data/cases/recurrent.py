"""The recurrent layers' first and last states, layers and directions, and Sequencer's side inputs."""

import torch
import torch.nn.functional as F
from fixtures import Family, Function, Value, layer, learned, parameters, random
from torch import Tensor, nn
from torch.nn.utils import rnn

cases = Family(__file__)
sizes = {"inputSize": 1, "stateSize": 2}
lengths = torch.tensor([2, 3])


def whole(module: nn.RNNBase, with_state: bool = True) -> Function:
    """Takes x, perhaps lengths, and perhaps a table of the first state."""

    def run(x: Tensor, *rest: Value) -> Value:
        first = next((entry for entry in rest if isinstance(entry, list)), None)
        state = first and (tuple(first) if len(first) == 2 else first[0])
        if rest and isinstance(rest[0], Tensor):
            y, last = module(rnn.pack_padded_sequence(x, rest[0], enforce_sorted=False), state)
            y = rnn.pad_packed_sequence(y, total_length=len(x))[0]
        else:
            y, last = module(x, state)
        return (y, last if isinstance(last, tuple) else [last]) if with_state else y

    return run


def add(kind: str, module: nn.RNNBase, *inputs: Value, **options: object) -> None:
    cases.module(layer(kind, **sizes, **options), whole(module.eval(), "returnState" in options), *inputs,
                 state=parameters(module), batch_dim=1, training="dropout" not in options)


add("SeqLSTM", nn.LSTM(1, 2, 2, bidirectional=True), random(3, 2, 1), lengths, [random(4, 2, 2), random(4, 2, 2)],
    nLayers=2, bidirectional=True, returnState=True)
add("SeqLSTM", nn.LSTM(1, 2, bias=False), random(3, 2, 1), bias=False, returnState=True)
add("SeqGRU", nn.GRU(1, 2, 2, dropout=0.3), random(3, 2, 1), [random(2, 2, 2)], nLayers=2, dropout=0.3)
add("SeqGRU", nn.GRU(1, 2, bias=False, bidirectional=True), random(3, 2, 1), lengths, [random(2, 2, 2)],
    bidirectional=True, bias=False, returnState=True)
add("SeqRNN", nn.RNN(1, 2, bidirectional=True), random(3, 2, 1), bidirectional=True)
add("SeqRNN", nn.RNN(1, 2, 2, "relu"), random(3, 2, 1), lengths, [random(2, 2, 2).abs()], nonlinearity="relu",
    nLayers=2, returnState=True)
cases.module(layer("RNN", **sizes), nn.RNNCell(1, 2), random(2, 1), random(2, 2))
cases.module(layer("RNN", **sizes, nonlinearity="relu", bias=False), nn.RNNCell(1, 2, False, "relu"), random(3, 1),
             random(3, 2))
cases.module(layer("GRU", **sizes, bias=False), nn.GRUCell(1, 2, bias=False), random(2, 1), random(2, 2))


def one_by_one(cell: Function, xs: Tensor, counts: Tensor, first: list[Tensor], back: bool = False) -> Value:
    """Runs `cell(sample, x, *state)` on each sample by itself. The parts of a state are (batch, size)."""
    outputs, lasts = [], []
    for i, count in enumerate(counts.tolist()):
        state = [part[i] for part in first]
        steps = [torch.zeros_like(state[0])] * len(xs)
        for t in reversed(range(count)) if back else range(count):
            state = cell(i, xs[t, i], *state)
            steps[t] = state[0]
        outputs.append(torch.stack(steps))
        lasts.append(state)
    return torch.stack(outputs, 1), [torch.stack(part)[None] for part in zip(*lasts, strict=True)]


endings = ["", "_l0_reverse", "_l1", "_l1_reverse"]
lltm = {f"weight{ending}": learned(6, 6 if "l1" in ending else 3) for ending in endings}
lltm |= {f"bias{ending}": learned(6) for ending in endings}


def lltm_cell(weight: Tensor, bias: Tensor | None) -> Function:
    def step(_: int, x: Tensor, h: Tensor, c: Tensor) -> list[Tensor]:
        input_gate, output_gate, candidate = F.linear(torch.cat([h, x]), weight, bias).chunk(3)
        c = c + F.elu(candidate) * input_gate.sigmoid()
        return [c.tanh() * output_gate.sigmoid(), c]

    return step


def lltm_stack(x: Tensor, counts: Tensor, first: list[Tensor]) -> Value:
    lasts = []
    for start in (0, 2):
        runs = [one_by_one(lltm_cell(lltm["weight" + endings[i]], lltm["bias" + endings[i]]), x, counts,
                           [part[i] for part in first], i % 2 == 1) for i in (start, start + 1)]
        x = torch.cat([y for y, _ in runs], 2)
        lasts += [last for _, last in runs]
    return x, [torch.cat(part) for part in zip(*lasts, strict=True)]


with_empty = torch.tensor([2, 0, 3])
cases.module(layer("SeqLLTM", **sizes, nLayers=2, bidirectional=True, returnState=True), lltm_stack, random(3, 3, 1),
             with_empty, [random(4, 3, 2), random(4, 3, 2)], state=lltm, batch_dim=1)
cases.module(layer("SeqLLTM", **sizes, bias=False),
             lambda x, first: one_by_one(lltm_cell(lltm["weight"], None), x, torch.tensor([3, 3]), first)[0],
             random(3, 2, 1), [random(2, 2), random(2, 2)], state={"weight": lltm["weight"]}, batch_dim=None)

lstm = nn.LSTMCell(1, 2)


def lstm_steps(x: Tensor, counts: Tensor, first: list[Tensor]) -> Value:
    return one_by_one(lambda _, x, *state: lstm(x, state), x, counts, [part[0] for part in first])


cases.module(layer("Sequencer", returnState=True, modules=[layer("LSTM", **sizes)]), lstm_steps, random(3, 3, 1),
             with_empty, [random(1, 3, 2), random(1, 3, 2)], state=parameters(lstm, "0."), batch_dim=1)
cases.module(layer("SeqLSTM", **sizes, returnState=True), lstm_steps, random(3, 3, 1), with_empty,
             [random(1, 3, 2), random(1, 3, 2)], state={path + "_l0": x for path, x in parameters(lstm).items()},
             batch_dim=1)
joined = nn.Linear(6, 2)
side_cell = layer("Sequential", modules=[layer("JoinTable", dimension=1), layer("Linear", inputSize=6, outputSize=2),
                                         layer("Tanh")])
cases.module(layer("Sequencer", stateSizes=[2], modules=[side_cell]),
             lambda xs, counts, first, side: one_by_one(lambda i, x, h: [joined(torch.cat([x, h, side[i]])).tanh()], xs,
                                                        counts, first)[0],
             random(3, 2, 1), lengths, [random(2, 2)], random(2, 3), state=parameters(joined, "0.1."), batch_dim=None)
cases.write()
