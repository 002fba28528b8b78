"""Usage: command.py WICK

Has the command show, run and convert ONNX files."""

import shutil
from pathlib import Path

import numpy as np
from driver import mismatch, run_in_runtime
from programs import fails, run_tests, succeeds
from safetensors.numpy import load_file

DATA = Path(__file__).resolve().parents[2] / "data" / "onnx"


def a_model_is_shown(wick: Path) -> None:
    model = DATA / "mobilenet.unfolded.onnx"
    assert "input0 (batch, 3, 8, 8)" in succeeds(wick, "show", model)
    assert "(5, 6, 4, 4)" in succeeds(wick, "show", model, "--input-shape", "5,3,8,8")
    assert "1.widen.1.running_var  Float32 (6)" in succeeds(wick, "show", "--tensors", model)
    Path("cut.onnx").write_bytes(model.read_bytes()[:500])
    fails("cut.onnx.*damaged", wick, "show", "cut.onnx")


def a_model_runs_on_named_inputs_and_converts_both_ways(wick: Path) -> None:
    shutil.copy(DATA / "gpt.dynamo.onnx", "gpt.onnx")
    given = load_file(DATA / "gpt.batch3.safetensors")
    np.savez("named.npz", input1=given["input.1"], input0=given["input.0"], extra=np.zeros(1))
    np.savez("ordered.npz", given["input.0"], given["input.1"])
    succeeds(wick, "convert", "gpt.onnx", "gpt.safetensors")
    for model, inputs in (("gpt.onnx", "named.npz"), ("gpt.safetensors", "ordered.npz")):
        succeeds(wick, "run", model, inputs, "-o", "y.npy")
        assert not mismatch(np.load("y.npy"), given["output"], 1e-4)
    np.savez("lacking.npz", input0=given["input.0"], mask=given["input.1"])
    fails("no tensor for the input input1", wick, "run", "gpt.onnx", "lacking.npz")

    assert "(batch, time), (batch, time)" in succeeds(wick, "convert", "gpt.safetensors", "again.onnx")
    found = run_in_runtime(Path("again.onnx").read_bytes(), [given["input.0"], given["input.1"]])
    assert not mismatch(found[0], given["output"], 1e-4)


if __name__ == "__main__":
    run_tests(a_model_is_shown, a_model_runs_on_named_inputs_and_converts_both_ways)
