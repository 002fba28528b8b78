"""Writes onnx/: small networks as both of PyTorch's exporters write them, with what PyTorch computes for other sizes.

It needs torch, transformers, onnx, onnxscript and safetensors. The legacy files are exported without constant folding,
so that every parameter keeps its name."""

from pathlib import Path
from typing import Any

import onnx
import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from transformers import BertConfig, BertModel, GPT2Config, GPT2LMHeadModel

FOLDER = Path(__file__).with_name("onnx")


class MobileBlock(nn.Module):
    """MobileNetV3's: a depthwise convolution with squeeze-and-excitation, between two pointwise ones."""

    def __init__(self) -> None:
        super().__init__()
        self.widen = nn.Sequential(
            nn.Conv2d(4, 6, 1, bias=False),
            nn.BatchNorm2d(6),
            nn.ReLU6(),
            nn.Conv2d(6, 6, 3, padding=1, groups=6, bias=False),
            nn.BatchNorm2d(6),
            nn.Hardswish(),
        )
        self.excite = nn.Sequential(
            nn.AdaptiveAvgPool2d(1), nn.Conv2d(6, 2, 1), nn.SiLU(), nn.Conv2d(2, 6, 1), nn.Hardsigmoid()
        )
        self.narrow = nn.Sequential(nn.Conv2d(6, 4, 1, bias=False), nn.GroupNorm(2, 4))

    def forward(self, x: Tensor) -> Tensor:
        wide = self.widen(x)
        return x + self.narrow(wide * self.excite(wide))


class Tagger(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.convolution = nn.utils.parametrizations.weight_norm(nn.Conv1d(3, 4, 3, padding=1))
        self.rnn = nn.GRU(4, 3, num_layers=2, bidirectional=True, batch_first=True)
        self.fc = nn.Linear(6, 2)

    def forward(self, x: Tensor) -> Tensor:
        steps, last = self.rnn(self.convolution(x).transpose(1, 2))
        return self.fc(steps) + last[-1, :, None, :2]


class OnTokens(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        return self.model(input_ids=tokens, attention_mask=mask, use_cache=False)[0]


def padded_tokens(batch: int, time: int) -> tuple[Tensor, ...]:
    return torch.randint(20, (batch, time)), (torch.arange(time) < time - torch.arange(batch)[:, None]).long()


def strip(path: Path) -> None:
    """Takes out the stack traces and the shapes of inner values, which are most of the file."""
    model = onnx.load(path)
    del model.graph.value_info[:]
    graph = model.graph
    parts: list[Any] = [model, graph, *graph.node, *graph.initializer, *graph.input, *graph.output]
    for part in parts:
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    onnx.save(model, path)


def write(
    name: str, net: nn.Module, example: tuple[Tensor, ...], inputs: tuple[Tensor, ...], free: dict[int, str]
) -> None:
    for path, x in net.eval().state_dict().items():
        if x.is_floating_point():
            x.copy_(torch.rand_like(x) + 0.5 if path.endswith("running_var") else torch.randn_like(x) / 2)
    names = [f"input{i}" for i in range(len(example))]
    ways: dict[str, dict[str, Any]] = {
        "unfolded": {"dynamo": False, "dynamic_axes": dict.fromkeys(names, free), "do_constant_folding": False},
        "dynamo": {"dynamo": True, "dynamic_shapes": [free] * len(example), "external_data": False},
    }
    for way, options in ways.items():
        torch.onnx.export(net, example, FOLDER / f"{name}.{way}.onnx", input_names=names, **options)
        strip(FOLDER / f"{name}.{way}.onnx")

    output = net(*(x.requires_grad_(x.is_floating_point()) for x in inputs))
    tensors = {"output": output, "gradOutput": torch.randn_like(output)}
    output.backward(tensors["gradOutput"])
    tensors |= {"input": inputs[0]} if len(inputs) == 1 else {f"input.{i}": x for i, x in enumerate(inputs)}
    tensors |= {"gradInput": inputs[0].grad} if inputs[0].grad is not None else {}
    tensors |= {f"grad.{path}": x.grad for path, x in net.named_parameters() if x.grad is not None}
    save_file(
        {key: x.detach().contiguous() for key, x in tensors.items()}, FOLDER / f"{name}.batch{len(output)}.safetensors"
    )


torch.manual_seed(0)
FOLDER.mkdir(exist_ok=True)
mobile = nn.Sequential(
    nn.Conv2d(3, 4, 3, 2, 1), MobileBlock(), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Dropout(), nn.Linear(4, 3)
)
write("mobilenet", mobile, (torch.randn(2, 3, 8, 8),), (torch.randn(3, 3, 8, 8),), {0: "batch"})
write("gru", Tagger(), (torch.randn(2, 3, 5),), (torch.randn(3, 3, 5),), {0: "batch"})
bert = BertConfig(
    vocab_size=20,
    hidden_size=8,
    num_hidden_layers=1,
    num_attention_heads=2,
    intermediate_size=12,
    max_position_embeddings=10,
    pad_token_id=None,
)  # ONNX does not record a padding index
gpt = GPT2Config(vocab_size=20, n_embd=8, n_layer=1, n_head=2, n_positions=10, n_inner=12)
for family, model in (("bert", BertModel(bert)), ("gpt", GPT2LMHeadModel(gpt))):
    write(family, OnTokens(model), padded_tokens(2, 5), padded_tokens(3, 7), {0: "batch", 1: "time"})
