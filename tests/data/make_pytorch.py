"""Writes the folder pytorch into the current folder, for the tests of the reader of torch.save's files."""

import argparse
import sys
from pathlib import Path
from unittest import mock

import torch
from huggingface_hub import save_torch_state_dict
from safetensors.torch import save_file

folder = Path("pytorch")
folder.mkdir(exist_ok=True)
torch.manual_seed(1)

model = torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.BatchNorm1d(3), torch.nn.Linear(3, 1))
optimizer = torch.optim.Adam(model.parameters(), lr=0.25)
schedule = torch.optim.lr_scheduler.MultiStepLR(optimizer, [30, 80])
model(torch.randn(4, 2)).square().sum().backward()
optimizer.step()
state = model.eval().state_dict()
x = torch.randn(3, 2)
save_file({**state, "input": x, "output": model(x).detach()}, folder / "expected.safetensors")

torch.save(state, folder / "state.pth")
torch.save({"bias": state["2.bias"]}, folder / "older.pth", _use_new_zipfile_serialization=False)
for name, safe in [("safetensors", True), ("bin", False)]:
    (folder / name).mkdir(exist_ok=True)
    save_torch_state_dict(dict(state), folder / name, max_shard_size=64, safe_serialization=safe)

plain = {"epoch": 7, "steps": -(2**40), "loss": 0.125, "best": float("inf"), "note": "é", "done": False, "no": None}
extras = {"size": torch.Size([2, 3]), "dtype": torch.float16, "device": torch.device("cpu"), "raw": b"\xff", "set": {4}}
training = {"model": state, "optimizer": optimizer.state_dict(), "schedule": schedule.state_dict()}
torch.save({**training, **plain, **extras}, folder / "checkpoint.pt")

floats = ["float16", "bfloat16", "float32", "float64"]
names = [*floats, *(f"{kind}{bits}" for kind in ["int", "uint"] for bits in [8, 16, 32, 64]), "bool"]
signs = {name: 1 if name[0] == "u" else -1 for name in names}
types = {name: (torch.tensor([0, 1, 100]) * sign).to(getattr(torch, name)) for name, sign in signs.items()}
torch.save(types, folder / "dtypes.pt")
with mock.patch.object(sys, "byteorder", "big"):
    torch.save(torch.tensor([1.5, -2.0]).view(torch.uint8).view(2, 4).flip(1).view(torch.float32), folder / "big.pt")

base = torch.arange(12.0)
tagged = torch.nn.Parameter(base[2:4])
tagged.tag = "x"  # type: ignore[attr-defined]
noted = base[4:6]
noted.note = 1  # type: ignore[attr-defined]
views = {
    "transposed": base[2:8].view(2, 3).t(),
    "list": [base[3::4], (base[5], base[:0])],
    "expanded": base[7:8].expand(2, 2),
    "parameter": torch.nn.Parameter(base[2:4]),
    "tagged": tagged,
    "noted": noted,
}
torch.save(views, folder / "views.pt", pickle_protocol=5)

torch.save({"weight": base, "args": argparse.Namespace(rate=0.1)}, folder / "namespace.pt")
torch.save(torch.nn.ReLU(), folder / "module.pt")
