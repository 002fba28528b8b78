"""Usage: exchange.py WICK

Python's safetensors and NumPy read what wick writes, and wick reads what they write."""

import json
import struct
import subprocess
from pathlib import Path

import numpy as np
from programs import run_tests, save_model, succeeds
from safetensors import deserialize, safe_open
from safetensors.numpy import load_file, save_file

PYTORCH = Path(__file__).resolve().parent.parent / "data/pytorch"
RANDOM = np.random.default_rng(1)
DTYPES = {"f8": "Float64", "f4": "Float32", "f2": "Float16", "i8": "Int64", "i4": "Int32", "u1": "UInt8"}


def samples() -> dict[str, np.ndarray]:
    arrays = {
        f"{code} {len(shape)}": np.asarray(RANDOM.uniform(0, 200, shape)).astype(code)
        for code in DTYPES
        for shape in [(), (5,), (0, 3), (2, 3, 4)]
    }
    arrays["naïve/名前"] = np.array([np.nan, np.inf, -np.inf, -0.0, 1e-45], "f4")
    arrays["extremes"] = np.array([-(2**63), 2**63 - 1], "i8")
    return arrays


def assert_same(found: dict[str, np.ndarray], expected: dict[str, np.ndarray]) -> None:
    assert sorted(found) == sorted(expected)
    for name, x in expected.items():
        y = found[name]
        assert (y.dtype, y.shape, y.tobytes()) == (x.dtype, x.shape, x.tobytes()), f"{name}: {y!r} is not {x!r}"


def safetensors_go_both_ways(wick: Path) -> None:
    arrays = samples()
    save_file(arrays, "in.safetensors", {"format": "pt"})
    listed = succeeds(wick, "show", "--tensors", "in.safetensors")
    assert all(f"{code} 3  {name} (2, 3, 4)" in listed for code, name in DTYPES.items()), listed
    succeeds(wick, "convert", "--tensors", "in.safetensors", "out.safetensors")
    assert_same(load_file("out.safetensors"), arrays)
    succeeds(wick, "convert", "--tensors", "in.safetensors", "out.npz")
    assert_same(dict(np.load("out.npz")), arrays)


def bfloat16_keeps_its_bits_and_is_float32_for_numpy(wick: Path) -> None:
    values = np.array([1.5, -0.375, 2.0**100], "f4")
    bits = (values.view("u4") >> 16).astype("u2").tobytes()
    header = json.dumps({"x": {"dtype": "BF16", "shape": [3], "data_offsets": [0, 6]}}).encode()
    Path("in.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + bits)
    succeeds(wick, "convert", "--tensors", "in.safetensors", "out.safetensors")
    [(_, tensor)] = deserialize(Path("out.safetensors").read_bytes())
    assert (tensor["dtype"], bytes(tensor["data"])) == ("BF16", bits)
    succeeds(wick, "convert", "--tensors", "in.safetensors", "out.npz")
    assert_same(dict(np.load("out.npz")), {"x": values})


def archives_are_read_in_any_order_and_byte_order(wick: Path) -> None:
    arrays = samples()
    foreign = {name: x.astype(x.dtype.newbyteorder(">"), order="F") for name, x in arrays.items()}
    for save in (np.savez, np.savez_compressed):
        for given in (arrays, foreign):
            save("in.npz", allow_pickle=False, **given)
            succeeds(wick, "convert", "--tensors", "in.npz", "out.safetensors")
            assert_same(load_file("out.safetensors"), arrays)


def each_version_of_npy_goes_through_a_model(wick: Path) -> None:
    save_model("turn.safetensors", {"type": "Transpose", "permutations": [[0, 2]]}, {})
    for version, code in [((1, 0), "<f4"), ((2, 0), ">f8"), ((3, 0), ">f4")]:
        x = RANDOM.normal(size=(2, 3, 4)).astype(code, order="F")
        with open("in.npy", "wb") as file:
            np.lib.format.write_array(file, x, version)
        succeeds(wick, "run", "turn.safetensors", "in.npy", "-o", "out.npy")
        assert_same({"x": np.load("out.npy")}, {"x": x.T.astype(code[1:])})


def a_saved_model_is_plain_safetensors(wick: Path) -> None:
    state = {"weight": RANDOM.normal(size=(2, 3)).astype("f4"), "bias": RANDOM.normal(size=2).astype("f4")}
    description = {"type": "Linear", "inputSize": 3, "outputSize": 2, "bias": True}
    save_model("in.safetensors", description, state)
    succeeds(wick, "convert", "in.safetensors", "out.safetensors")
    assert_same(load_file("out.safetensors"), state)
    with safe_open("out.safetensors", "np") as file:
        assert json.loads(file.metadata()["wick.model"]) == description


def strings_in_an_archive_are_passed_over_and_reported(wick: Path) -> None:
    np.savez("in.npz", x=np.arange(3), names=np.array(["cat", "dog"]))
    command = [str(wick), "convert", "--tensors", "in.npz", "out.safetensors"]
    assert (
        "passed over names: it holds strings"
        in subprocess.run(command, capture_output=True, text=True, check=True).stderr
    )
    assert_same(load_file("out.safetensors"), {"x": np.arange(3)})


def pytorch_files_are_converted(wick: Path) -> None:
    expected = load_file(PYTORCH / "expected.safetensors")
    del expected["input"], expected["output"]
    for name in ["state.pth", "bin/pytorch_model.bin.index.json"]:
        assert "0.weight  Float32 (3, 2)" in succeeds(wick, "show", "--tensors", PYTORCH / name)
        succeeds(wick, "convert", "--tensors", PYTORCH / name, "out.safetensors")
        assert_same(load_file("out.safetensors"), expected)


if __name__ == "__main__":
    run_tests(
        safetensors_go_both_ways,
        bfloat16_keeps_its_bits_and_is_float32_for_numpy,
        archives_are_read_in_any_order_and_byte_order,
        each_version_of_npy_goes_through_a_model,
        a_saved_model_is_plain_safetensors,
        strings_in_an_archive_are_passed_over_and_reported,
        pytorch_files_are_converted,
    )
