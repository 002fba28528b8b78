"""Recurrent cells, layers that unroll them, and attention."""

import torch
import torch.nn.functional as F
from fixtures import Family, Function, disturbed, layer, learned, parameters, random
from torch import Tensor, nn
from torch.nn.utils import rnn

cases = Family(__file__)
sizes = {"inputSize": 2, "stateSize": 2}
lengths = torch.tensor([3, 1])
lltm_state = {"weight": learned(6, 4), "bias": learned(6)}


def lltm(x: Tensor, h: Tensor, c: Tensor) -> tuple[Tensor, Tensor]:
    input_gate, output_gate, candidate = F.linear(torch.cat([h, x], 1), **lltm_state).chunk(3, 1)
    c = c + F.elu(candidate) * input_gate.sigmoid()
    return c.tanh() * output_gate.sigmoid(), c


def unrolled(cell: Function, xs: Tensor, parts: int) -> Tensor:
    states = [[torch.zeros(xs.shape[1], 2)] * parts]
    for x in xs:
        states.append(cell(x, *states[-1]))
    return torch.stack([state[0] for state in states[1:]])


def packed(module: nn.Module) -> Function:
    def run(x: Tensor, counts: Tensor) -> Tensor:
        output = module(rnn.pack_padded_sequence(x, counts, enforce_sorted=False))[0]
        return rnn.pad_packed_sequence(output, total_length=len(x))[0]

    return run


def within(x: Tensor, counts: Tensor) -> Tensor:
    return x * (torch.arange(len(x))[:, None] < counts)[..., None]


cases.module(layer("LLTM", **sizes), lltm, random(2, 2), random(2, 2), random(2, 2), state=lltm_state)
cases.module(layer("SeqLLTM", **sizes), lambda x: unrolled(lltm, x, 2), random(3, 2, 2), state=lltm_state, batch_dim=1)
cases.module(layer("SeqLLTM", **sizes, remember=True), lambda x: unrolled(lltm, x, 2), random(2, 2, 2),
             state=lltm_state, batch_dim=1)
lstm_cell, lstm, gru = nn.LSTMCell(2, 2), nn.LSTM(1, 2), nn.GRU(1, 2)
narrow = {"inputSize": 1, "stateSize": 2}
cases.module(layer("LSTM", **sizes), lambda x, h, c: lstm_cell(x, (h, c)), random(2, 2), random(2, 2), random(2, 2),
             state=parameters(lstm_cell))
cases.module(layer("GRU", inputSize=3, stateSize=2), nn.GRUCell(3, 2), random(2, 3), random(2, 2))
cases.module(layer("SeqLSTM", **narrow), lambda x: lstm(x)[0], random(3, 2, 1), state=parameters(lstm), batch_dim=1)
cases.module(layer("SeqGRU", **narrow), lambda x: gru(x)[0], random(3, 2, 1), state=parameters(gru), batch_dim=1)
cases.module(layer("SeqGRU", **narrow), packed(gru), random(3, 2, 1), lengths, state=parameters(gru), batch_dim=1)
cases.module(layer("Sequencer", modules=[layer("LSTM", **sizes)]),
             lambda xs: unrolled(lambda x, *state: lstm_cell(x, state), xs, 2), random(3, 2, 2),
             state=parameters(lstm_cell, "0."), batch_dim=1)
bilinear = nn.Bilinear(1, 2, 2)
cases.module(layer("Sequencer", stateSizes=[2], modules=[layer("Bilinear", inputSize1=1, inputSize2=2, outputSize=2)]),
             lambda xs, counts: within(unrolled(lambda x, h: [bilinear(x, h)], xs, 1), counts), random(3, 2, 1),
             lengths, state=parameters(bilinear, "0."), batch_dim=1)
both = nn.LSTM(1, 1, bidirectional=True)
cases.module(layer("Bidirectional", modules=[layer("SeqLSTM", inputSize=1, stateSize=1)] * 2), packed(both),
             random(3, 3, 1), torch.tensor([2, 3, 1]), batch_dim=1,
             state={("1." if "_reverse" in path else "0.") + path.removesuffix("_reverse"): x
                    for path, x in parameters(both).items()})
cases.module(layer("Bidirectional", modules=[layer("SeqLLTM", **sizes), layer("Tanh")]),
             lambda x: torch.cat([unrolled(lltm, x, 2), x.tanh()], 2), random(3, 2, 2),
             state={"0." + path: x for path, x in lltm_state.items()}, batch_dim=1)
cases.module(layer("LastStep"), lambda x, counts: x[counts - 1, torch.arange(2)], random(3, 2, 2), lengths,
             batch_dim=1, output_batch_dim=0)

padding = torch.tensor([[0, 1, 0], [0, 0, 1]], dtype=torch.uint8)
later = torch.ones(3, 3).triu(1).bool()
own = disturbed(nn.MultiheadAttention(2, 2, batch_first=True))
cases.module(layer("MultiheadAttention", size=2, nHeads=2, dropout=0.2, causal=True),
             lambda x, mask: own(x, x, x, mask.bool(), attn_mask=later)[0], random(2, 3, 2), padding,
             state=parameters(own), training=False)
one_head = nn.MultiheadAttention(2, 1, batch_first=True)
cases.module(layer("MultiheadAttention", size=2, nHeads=1), lambda *qkv: one_head(*qkv)[0], random(2, 1, 2),
             random(2, 2, 2), random(2, 2, 2), state=parameters(one_head))
cross = nn.MultiheadAttention(4, 2, batch_first=True)
cases.module(layer("MultiheadAttention", size=4, nHeads=2), lambda q, k, v, mask: cross(q, k, v, mask.bool())[0],
             random(2, 2, 4), random(2, 3, 4), random(2, 3, 4), padding, state=parameters(cross), values_only=True)
before = nn.TransformerEncoderLayer(3, 1, 2, 0.0, "gelu", batch_first=True, norm_first=True)
after = nn.TransformerEncoderLayer(3, 3, 2, 0.0, batch_first=True)
for block in (before, after):
    disturbed(block.norm1), disturbed(block.norm2)
cases.module(layer("TransformerEncoderLayer", size=3, nHeads=1, hiddenSize=2, activation="gelu", normFirst=True,
                   causal=True), lambda x: before(x, later[:2, :2]), random(1, 2, 3), state=parameters(before),
             training=False)
cases.module(layer("TransformerEncoderLayer", size=3, nHeads=3, hiddenSize=2, dropout=0),
             lambda x, mask: after(x, None, mask.bool()), random(1, 3, 3), padding[1:], state=parameters(after))
cases.write()
