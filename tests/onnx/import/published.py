"""Usage: published.py WICK_ONNX_IMPORT

Imports what others have published: ONNX's own test data, from Debian's libonnx-testdata, and with WICK_TEST_MINILM set
to onnx/model.onnx of Xenova/all-MiniLM-L6-v2, that model."""

import os
import re
from collections import Counter
from pathlib import Path
from unittest import SkipTest

import numpy as np
import onnx
from driver import Case, run_all, run_in_runtime
from programs import run_tests

TEST_DATA = Path("/usr/share/libonnx-testdata/data")
MANUAL = Path(__file__).resolve().parents[3] / "docs" / "onnx-import.md"
MINILM = os.environ.get("WICK_TEST_MINILM") and Path(os.environ["WICK_TEST_MINILM"]).resolve()
TYPES = {"float32", "float64", "int32", "int64", "uint8", "bool"}


def read_tensors(folder: Path, kind: str) -> list[np.ndarray]:
    """Nothing for a sequence, or for a type that wick lacks. A model that has one must be refused."""
    paths = [folder / f"{kind}_{i}.pb" for i in range(len(list(folder.glob(f"{kind}_*.pb"))))]
    try:
        arrays = [onnx.numpy_helper.to_array(onnx.load_tensor(path)) for path in paths]
    except Exception:  # noqa: BLE001  a sequence fails in protobuf or in onnx, depending on its bytes
        return []
    return arrays if all(x.dtype.name in TYPES for x in arrays) else []


def onnxs_own_cases_pass_or_are_refused_by_name(driver: Path) -> None:
    if not TEST_DATA.is_dir():
        raise SkipTest("libonnx-testdata is not installed")
    cases = [
        Case(
            f"{folder.parts[-3]}/{folder.parts[-2]}",
            (folder.parent / "model.onnx").read_bytes(),
            read_tensors(folder, "input"),
            read_tensors(folder, "output"),
        )
        for folder in sorted(TEST_DATA.glob("*/*/test_data_set_0"))
    ]
    run_all(driver, cases)
    passed: Counter[str] = Counter()
    operators: set[str] = set()
    wrong = []
    for case in cases:
        if case.notes["stage"] == "import" and "does not support:\n" in case.error:
            continue
        wrong += [f"{case.name}: {fault}" for fault in case.faults()]
        passed[case.name.split("/")[0]] += 1
        operators |= {node.op_type for node in onnx.load_from_string(case.model).graph.node}
    assert not wrong, "\n".join(wrong)
    total = Counter(case.name.split("/")[0] for case in cases)
    print(
        *(f"{group}: {passed[group]} of {count} pass, and the rest are refused" for group, count in total.items()),
        sep="\n",
    )
    assert passed["pytorch-converted"] + passed["pytorch-operator"] == 117 and passed["node"] >= 550
    assert not operators - set(re.findall(r"\w+", MANUAL.read_text())), "the manual lists every operator"


def minilm_matches_onnx_runtime_on_padded_batches(driver: Path) -> None:
    if not MINILM:
        raise SkipTest("WICK_TEST_MINILM is not set")
    model = MINILM.read_bytes()
    cases = []
    for lengths, asks in (([9, 4, 1], ["export"]), ([3, 40], []), ([7, 5], ["lora", "export"])):
        mask = (np.arange(max(lengths)) < np.array(lengths)[:, None]).astype(np.int64)
        inputs = [np.random.default_rng(1).integers(1000, 20000, mask.shape) * mask, mask, mask * 0]
        cases.append(Case(f"lengths {lengths}", model, inputs, run_in_runtime(model, inputs), asks))
    run_all(driver, cases)
    cases[1].exported = cases[0].exported  # its sizes are free
    tuned = cases.pop()
    assert not tuned.error, tuned.error
    losses = tuned.found["losses"]
    print(f"With LoRA its loss goes from {losses[0]:.3g} to {losses[-1]:.3g}")
    assert losses[-1] < 0.8 * losses[0]
    tuned.expected = [tuned.found["output.0"]]
    assert not list(tuned.faults()), list(tuned.faults())
    for case in cases:
        assert not list(case.faults()), list(case.faults())
        print(f"MiniLM with {case.name} is off by {np.abs(case.found['output.0'] - case.expected[0]).max():.2g}")
    layers = Counter(re.findall(r"- \S+ (\w+)", cases[0].notes["printout"]))
    assert layers == {"TransposedLinear": 36, "LayerNorm": 13, "Attention": 6, "GELU": 6, "LookupTable": 3}, layers
    weights = {x.name for x in onnx.load_from_string(model).graph.initializer if x.data_type == onnx.TensorProto.FLOAT}
    assert set(cases[0].notes["parameters"].split()) == weights


if __name__ == "__main__":
    run_tests(onnxs_own_cases_pass_or_are_refused_by_name, minilm_matches_onnx_runtime_on_padded_batches)
