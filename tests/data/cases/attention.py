"""Attention's masks and options, positions, and the transformer's layers."""

import torch
import torch.nn.functional as F
from fixtures import Family, Function, disturbed, layer, learned, parameters, random
from torch import Tensor, nn

cases = Family(__file__)
lengths = torch.tensor([4, 2])
padding = torch.arange(4) >= lengths[:, None]
later = torch.ones(4, 4).triu(1).bool()


def additive(mask: Tensor) -> Tensor:
    return torch.zeros(mask.shape).masked_fill(mask, -torch.inf)


def rotated(x: Tensor, base: float) -> Tensor:
    time, size = x.shape[-2:]
    turns = torch.exp(1j * torch.arange(time)[:, None] * base ** (-torch.arange(0, size, 2) / size))
    turned = torch.complex(*x.chunk(2, -1)) * turns
    return torch.cat([turned.real, turned.imag], -1)


def grouped(x: Tensor, weights: list[Tensor], head_size: int, base: float) -> Tensor:
    """Causal attention with rotary positions and fewer key heads, before its last projection."""
    q, k, v = (F.linear(x, w).unflatten(2, (-1, head_size)).transpose(1, 2) for w in weights)
    heads = F.scaled_dot_product_attention(rotated(q, base), rotated(k, base), v, is_causal=True, enable_gqa=True)
    return heads.transpose(1, 2).flatten(2)


def attending(module: nn.Module, masks: Function) -> Function:
    return lambda x, mask: module(x, x, x, **masks(mask))[0]


two = {"size": 2, "nHeads": 2}
own = disturbed(nn.MultiheadAttention(2, 2, batch_first=True))
cases.module(layer("MultiheadAttention", **two), attending(own, lambda _: {"key_padding_mask": padding}),
             random(2, 4, 2), lengths, state=parameters(own))
cases.module(layer("MultiheadAttention", **two), attending(own, lambda m: {"attn_mask": m.flatten(0, 1)}),
             random(2, 4, 2), random(2, 2, 4, 4), state=parameters(own))
band = torch.ones(4, 4).triu(2) + torch.ones(4, 4).tril(-3)
cases.module(layer("MultiheadAttention", **two), attending(own, lambda m: {"attn_mask": m[0, 0].bool()}),
             random(1, 4, 2), band[None, None].to(torch.uint8), state=parameters(own))
cases.module(layer("MultiheadAttention", **two, causal=True),
             attending(own, lambda m: {"key_padding_mask": additive(padding), "attn_mask": m[1][0, 0] + additive(later)}),
             random(2, 4, 2), [padding.to(torch.uint8), random(1, 1, 4, 4)], state=parameters(own), batch_dim=None)
other = nn.MultiheadAttention(2, 1, bias=False, kdim=3, vdim=1, batch_first=True)
cases.module(layer("MultiheadAttention", size=2, nHeads=1, bias=False, keySize=3, valueSize=1),
             lambda *qkv: other(*qkv)[0], random(2, 4, 2), random(2, 3, 3), random(2, 3, 1), state=parameters(other))
packed = {"in_proj_weight": learned(8, 4), "out_proj.weight": learned(4, 4)}
cases.module(layer("MultiheadAttention", size=4, nHeads=2, causal=True, bias=False, nKeyHeads=1, rotaryBase=100),
             lambda x: F.linear(grouped(x, list(packed["in_proj_weight"].split([4, 2, 2])), 2, 100),
                                packed["out_proj.weight"]), random(1, 4, 4), state=packed)

llama_shapes = {"self_attn.q_proj_weight": (16, 16), "self_attn.k_proj_weight": (8, 16),
                "self_attn.v_proj_weight": (8, 16), "self_attn.out_proj.weight": (16, 16), "linear1.weight": (3, 16),
                "linear2.weight": (16, 3), "linear3.weight": (3, 16), "norm1.weight": (16,), "norm2.weight": (16,)}
llama = {path: (random(*shape) / 2).requires_grad_() for path, shape in llama_shapes.items()}


def llama_block(x: Tensor) -> Tensor:
    weights = [llama[f"self_attn.{part}_proj_weight"] for part in "qkv"]
    attended = grouped(F.rms_norm(x, [16], llama["norm1.weight"], 0.01), weights, 4, 50)
    x = x + F.linear(attended, llama["self_attn.out_proj.weight"])
    y = F.rms_norm(x, [16], llama["norm2.weight"], 0.01)
    hidden = F.silu(F.linear(y, llama["linear1.weight"])) * F.linear(y, llama["linear3.weight"])
    return x + F.linear(hidden, llama["linear2.weight"])


cases.module(layer("TransformerEncoderLayer", size=16, nHeads=4, hiddenSize=3, dropout=0, activation="silu",
                   normFirst=True, causal=True, bias=False, eps=0.01, rmsNorm=True, gated=True, nKeyHeads=2,
                   rotaryBase=50, separate=True), llama_block, random(1, 4, 16), state=llama)
three = {"size": 3, "nHeads": 1, "hiddenSize": 2}
plain = nn.TransformerEncoderLayer(3, 1, 2, 0.0, nn.GELU("tanh"), 0.1, batch_first=True, bias=False)
cases.module(layer("TransformerEncoderLayer", **three, dropout=0, activation="gelu_tanh", bias=False, eps=0.1),
             lambda x, mask: plain(x, mask[0, 0]), random(1, 4, 3), random(1, 1, 4, 4), state=parameters(plain))

after = nn.TransformerDecoderLayer(3, 1, 2, 0.0, batch_first=True)
before = nn.TransformerDecoderLayer(3, 1, 2, 0.0, "gelu", batch_first=True, norm_first=True)
for block in (before, after):
    disturbed(block.norm1), disturbed(block.norm2), disturbed(block.norm3)
cases.module(layer("TransformerDecoderLayer", **three), lambda x, memory: after(x, memory, later), random(1, 4, 3),
             random(1, 2, 3), state=parameters(after), training=False)
cases.module(layer("TransformerDecoderLayer", **three, dropout=0, activation="gelu", normFirst=True, causal=False),
             lambda x, memory, _, mask: before(x, memory, None, None, mask.bool(), padding), random(2, 2, 3),
             random(2, 4, 3), lengths, torch.tensor([[0, 1], [0, 0]]), state=parameters(before))

angles = torch.arange(3)[:, None] / 100 ** (torch.tensor([0, 0, 2, 2, 4]) / 5)
cases.module(layer("SinusoidalPositions", base=100),
             lambda x: x + torch.where(torch.arange(5) % 2 == 0, angles.sin(), angles.cos()), random(2, 3, 5))
table = nn.Embedding(8, 2)
cases.module(layer("LearnedPositions", maxLength=8, size=2), lambda x: x + table(torch.arange(3)), random(2, 3, 2),
             state=parameters(table))
cases.write()
