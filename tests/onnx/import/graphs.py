"""Usage: graphs.py WICK_ONNX_IMPORT

Imports small graphs. ONNX Runtime gives the expected results, and finite differences the gradients."""

import os
import re
import resource
import subprocess
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx.parser
from driver import Case, require_all_right, run_all, run_in_runtime
from onnx import helper, numpy_helper
from programs import run_tests
from safetensors import safe_open
from safetensors.numpy import save_file

RANDOM = np.random.default_rng(0)
Arrays = Mapping[str, np.ndarray]


def normal(*sizes: int) -> np.ndarray:
    return np.array(RANDOM.standard_normal(sizes), np.float32)


def floats(values: Any) -> np.ndarray:
    return np.array(values, np.float32)


def integers(*values: Any) -> np.ndarray:
    return np.array(values, np.int64)


def model_of(text: str, inputs: Arrays, stored: Arrays, version: int = 17, outputs: str = "y") -> onnx.ModelProto:
    """`text` is nodes in ONNX's own syntax. The outputs are Float32, but for one whose name starts with i."""
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["": {version}]> g () => () {{ {text} }}')
    graph = model.graph
    for name, x in inputs.items():
        graph.input.append(helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape))
    for name in outputs.split():
        kind = onnx.TensorProto.INT64 if name[0] == "i" else onnx.TensorProto.FLOAT
        graph.output.append(helper.make_tensor_value_info(name, kind, None))
    graph.initializer.extend(numpy_helper.from_array(x, name) for name, x in stored.items())
    return model


def case_of(
    text: str,
    inputs: Arrays,
    stored: Arrays | None = None,
    version: int = 17,
    outputs: str = "y",
    asks: tuple[str, ...] = ("gradients", "export"),
) -> Case:
    model = model_of(text, inputs, stored or {}, version, outputs).SerializeToString()
    given = list(inputs.values())
    return Case(f"{text} on {[x.shape for x in given]}", model, given, run_in_runtime(model, given), asks)


def window_cases() -> Iterator[Case]:
    for i in range(36):
        rank = i % 3 + 1
        size, strides, dilations = (RANDOM.integers(1, top, rank) for top in (4, 4, 3 if i % 4 == 0 else 2))
        before, after = (RANDOM.integers(0, size) for _ in range(2))
        pads = [*before.tolist(), *(before if i % 2 == 0 else after).tolist()]
        x = normal(2, 4, *RANDOM.integers(5, 8, rank))
        same = i % 6 == 5 and (size >= strides).all()
        padding = f'auto_pad = "SAME_{"UPPER" if i % 4 == 1 else "LOWER"}"' if same else f"pads = {pads}"
        window = f"kernel_shape = {size.tolist()}, strides = {strides.tolist()}, {padding}"
        dilated = f"{window}, dilations = {dilations.tolist()}"
        extra = (RANDOM.integers(0, strides) * (not same)).tolist()
        for op, w, more in (
            ("Conv", normal(6, 2, *size), ""),
            ("ConvTranspose", normal(4, 3, *size), f", output_padding = {extra}"),
        ):
            weights = {"w": w, "b": normal(6)}
            given, stored = ({"x": x} | weights, {}) if i % 5 == 0 else ({"x": x}, weights)
            yield case_of(f"y = {op} <group = 2, {dilated}{more}> (x, w, b)", given, stored)
        ceil = f"ceil_mode = {int(i % 5 < 2 and not same)}"
        yield case_of(f"y, i = MaxPool <{dilated}, {ceil}> (x)", {"x": x}, outputs="y i" if i % 7 == 0 else "y")
        yield case_of(
            f"y = AveragePool <{window}, {ceil}, count_include_pad = {i // 2 % 2}> (x)",
            {"x": x},
            version=19,
            asks=("gradients",),
        )


def resize_cases() -> Iterator[Case]:
    x = {"x": normal(1, 2, 5, 6)}
    for coordinates in ("half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"):
        for mode in ('"linear"', '"cubic"', '"nearest"', '"nearest", nearest_mode = "floor"'):
            node = f'y = Resize <mode = {mode}, coordinate_transformation_mode = "{coordinates}">'
            yield case_of(f'{node} (x, "", s)', x, {"s": floats([1, 1, 2, 2])})
            yield case_of(f'{node} (x, "", s)', x, {"s": floats([1, 1, 1.7, 0.7])})
            yield case_of(f'{node} (x, "", "", s)', x, {"s": integers(1, 2, 1, 11)})
    yield case_of("y = Upsample (x, s)", x, {"s": floats([1, 1, 2, 3])}, 9)


def recurrent_cases() -> Iterator[Case]:
    for op, gates, more in (("LSTM", 4, ""), ("GRU", 3, ", linear_before_reset = 1"), ("GRU", 3, ""), ("RNN", 1, "")):
        for direction in ("forward", "reverse", "bidirectional"):
            count = 2 if direction == "bidirectional" else 1
            stored = {
                "w": normal(count, gates * 2, 3),
                "r": normal(count, gates * 2, 2),
                "b": normal(count, gates * 4),
                "n": np.array([4, 1, 2], np.int32),
            }
            given = {"x": normal(4, 3, 3), "h": normal(count, 3, 2)} | (
                {"c": normal(count, 3, 2)} if op == "LSTM" else {}
            )
            results = "y yh yc" if op == "LSTM" else "y yh"
            for lengths in ('""', "n"):
                node = f'{op} <hidden_size = 2, direction = "{direction}"{more}>'
                text = f"{results.replace(' ', ', ')} = {node} (x, w, r, b, {lengths}, {', '.join(list(given)[1:])})"
                yield case_of(text, given, stored, outputs=results)


def other_cases() -> Iterator[Case]:
    x = {"x": normal(2, 3, 4)}
    pair = x | {"z": np.abs(normal(3, 1)) + 1}
    for text in (
        "y = Pow (z, x)",
        "y = Mod <fmod = 1> (x, z)",
        "y = PRelu (x, z)",
        "y = Mean (x, z)",
        "y = Max (x, z)",
    ):
        yield case_of(text, pair)
    for op in (
        "Selu",
        "Celu <alpha = 2.0>",
        "HardSwish",
        "HardSigmoid",
        "Shrink <bias = 0.2>",
        "Mish",
        "Softmax <axis = 0>",
    ):
        yield case_of(f"y = {op} (x)", x, version=18)
    for op in ("Prod", "L1", "L2", "Max", "Mean", "LogSumExp", "SumSquare"):
        yield case_of(f"y = Reduce{op} <keepdims = 0> (x, a)", x, {"a": integers(1, -1)}, 18)
    yield case_of("y = LogSoftmax (x)", x, version=11)
    yield case_of("y, y2 = Split <axis = 1, num_outputs = 2> (x)", x, version=18, outputs="y y2")
    yield case_of(
        "y = Slice (x, s, e, a, t)",
        x,
        {"s": integers(-1, 0), "e": integers(-9, 9), "a": integers(2, 1), "t": integers(-2, 2)},
    )
    for mode in ("constant", "reflect", "edge"):
        yield case_of(f'y = Pad <mode = "{mode}"> (x, p)', x, {"p": integers(0, 1, 2, 0, 2, -1)})
    yield case_of(
        'y = Pad <mode = "wrap"> (x, p, "", a)', x, {"p": integers(1, 2), "a": integers(-1)}, 19, asks=("gradients",)
    )
    yield case_of("y = Tile (x, r)", x, {"r": integers(2, 1, 3)})
    yield case_of("y = Gather (w, i)", {"i": integers([0, -1], [2, -3])}, {"w": normal(3, 2)})
    yield case_of("y = GatherND <batch_dims = 1> (x, i)", x, {"i": integers([[0], [-1]], [[1], [1]])})
    yield case_of("y = ScatterND (x, i, u)", x | {"u": normal(2, 4)}, {"i": integers([0, 1], [1, -1])})
    yield case_of("y = CumSum <exclusive = 1, reverse = 1> (x, a)", x, {"a": integers(1).reshape(())})
    norm = {"g": normal(3), "b": normal(3), "m": normal(3), "v": floats([1, 2, 3])}
    yield case_of("y = BatchNormalization (x, g, b, m, v)", x, norm)
    yield case_of("y = BatchNormalization (x, g, b, m, v)", x | norm)
    yield case_of("y = InstanceNormalization (x, g, b)", x, norm)
    yield case_of("y = GroupNormalization <num_groups = 3> (x, g, b)", x, norm, 21)
    yield case_of("y = LayerNormalization <axis = 1> (x, g)", x, {"g": normal(3, 4)})
    yield case_of(
        """y0, y = Scan <num_scan_inputs = 1, body = step (float[3, 4] h, float[3, 4] e) => (float[3, 4] n, float[3, 4] o)
                     { p = MatMul (h, w) q = Add (p, e) n = Tanh (q) o = Neg (n) }> (z, x)""",
        x | {"z": normal(3, 4)},
        {"w": normal(4, 4)},
        outputs="y0 y",
    )
    for flag in (False, True):
        yield case_of(
            """y = If <then_branch = a () => (float[2, 3, 4] p) { p = Tanh (x) },
                         else_branch = b () => (float[2, 3, 4] q) { q = Neg (x) }> (c)""",
            x | {"c": np.array(flag)},
            asks=("gradients",),
        )


def operators_match_onnx_runtime_and_finite_differences(driver: Path) -> None:
    require_all_right(driver, [*window_cases(), *resize_cases(), *recurrent_cases(), *other_cases()])


def patterns_become_layers_and_near_misses_do_not(driver: Path) -> None:
    x = {"x": normal(2, 4, 4)}
    numbers = {
        name: floats(value)
        for name, value in {
            "half": 0.5,
            "one": 1,
            "two": 2,
            "three": 3,
            "root": 2**0.5,
            "c": 0.044715,
            "k": (2 / np.pi) ** 0.5,
            "tiny": 1e-5,
            "lowest": -np.inf,
        }.items()
    }
    stored = numbers | {
        "w": normal(4, 4),
        "g": normal(4),
        "b": normal(4),
        "later": np.triu(np.ones((4, 4), bool), 1),
        "hidden": floats([0, 0, 0, np.finfo(np.float32).min]).reshape(4, 1),
    }
    gelu = "a = Div (x, root) e = Erf (a) f = Add (e, one) h = Mul (x, f) y = Mul (h, half)"
    tanh = "p = Pow (x, three) q = Mul (c, p) r = Add (x, q) s = Mul (r, k) t = Tanh (s) u = Add (one, t) h = Mul (x, half) y = Mul (h, u)"
    norm = """m = ReduceMean <axes = [2]> (x) d = Sub (x, m) p = Pow (d, two) v = ReduceMean <axes = [-1]> (p) e = Add (v, tiny)
              r = Sqrt (e) n = Div (d, r) s = Mul (n, g) y = Add (s, b)"""
    scores = "t = Transpose <perm = [0, 2, 1]> (x) q = MatMul (x, w) p = MatMul (q, t) s = Div (p, three)"
    attention = f"{scores} m = Where (later, lowest, s) a = Softmax (m) y = MatMul (a, x)"
    table = [
        (gelu, "GELU", True),
        (gelu.replace("root", "two"), "GELU", False),
        (gelu.replace("half", "three"), "GELU", False),
        (tanh, "GELU", True),
        (tanh.replace("three", "two"), "GELU", False),
        (norm, "LayerNorm", True),
        (norm.replace("[2]", "[1]"), "LayerNorm", False),
        (norm.replace("Pow (d", "Pow (x"), "LayerNorm", False),
        ("s = Sigmoid (x) y = Mul (s, x)", "SiLU", True),
        ("t = Transpose (w) p = MatMul (x, t) y = Add (b, p)", "Linear(4 -> 4)", True),
        ("p = MatMul (x, w) q = Add (p, b) y = Mul (p, q)", "Linear(4 -> 4)", False),
        (attention, "Attention", True),
        (attention.replace("Softmax", "Softmax <axis = 1>"), "Attention", False),
        (f"{scores} m = Add (g, s) a = Softmax (m) y = MatMul (a, x)", "Attention", True),
        (f"{scores} m = Add (g, s) a = Softmax (m) y = MatMul (a, b)", "Attention", True),
    ]
    cases = [case_of(text, x, stored) for text, _, _ in table]
    # A query for which a finite mask hides every key attends to all alike.
    cases.append(
        case_of(f"{scores} m = Add (s, hidden) a = Softmax (m) y = MatMul (a, x)", x, stored, asks=("export",))
    )
    require_all_right(driver, cases)
    for case, (text, layer, fused) in zip(cases, table):
        assert (f" {layer}" in case.notes["printout"]) == fused, f"{text}\n{case.notes['printout']}"


def weights_are_trained_and_masks_and_constants_are_not(driver: Path) -> None:
    stored = {
        "W": normal(4, 4),
        "B": np.zeros(4, np.float32),
        "positions": normal(3, 4),
        "scale": floats(0.3),
        "causal": floats(np.triu(np.full((3, 4), -1e9), 1)),
        "keep": floats(np.tri(3, 4)),
        "std": floats([1, 2, 3, 4]),
        "val_7": np.ones(4, np.float32),
        "sizes": floats([1, 1, 2]),
        "unused": normal(2),
    }
    case = case_of(
        """a = MatMul (x, W) b = Add (a, B) c = Add (b, positions) d = Mul (c, scale) e = Add (d, causal) f = Softmax (e)
                      g = Mul (f, keep) h = Div (g, std) i = Add (h, val_7) again = Identity (W) t = Transpose (again)
                      j = MatMul (i, t) y = Resize (j, "", sizes)""",
        {"x": normal(2, 3, 4)},
        stored,
    )
    require_all_right(driver, [case])
    assert set(case.notes["parameters"].split()) == {"W", "B", "positions", "again"}, case.notes["parameters"]
    assert case.notes["distinct"] == "3", "W and again are tied"
    assert set(case.notes["state"].split()) - set(case.notes["parameters"].split()) == {"causal", "keep", "std"}


def one_error_lists_all_that_is_not_supported(driver: Path) -> None:
    text = """a = Det (x) b = NonZero (a) c = Resize <antialias = 1, mode = "area"> (b) d = com.example.Relu (c)
              e = Cast <to = 10> (d) f = Relu <leak = 1> (e) y = Attention (f, f, h)"""
    model = model_of(text, {"x": normal(2, 2)}, {"h": np.zeros(2, np.float16)}, 22)
    case = Case("", model.SerializeToString(), [], [])
    run_all(driver, [case])
    for part in (
        "operator Det",
        "operator NonZero",
        "attribute antialias",
        'mode = "area"',
        "com.example.Relu",
        "to = 10",
        "Relu with the attribute leak",
        "Attention",
        "FLOAT16",
        "operator set 22",
    ):
        assert part in case.error, f"{part} is not in: {case.error}"


def refusal(driver: Path, model: bytes) -> str:
    """It must come within a second, and under a cap of 1 GiB."""
    Path("models/m.onnx").write_bytes(model)
    save_file({"input.0": floats([1, 1])}, "models/m.given")
    start = time.process_time() + resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    subprocess.run(
        [driver, "models"],
        check=True,
        capture_output=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)),
    )
    assert time.process_time() + resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - start < 1
    with safe_open("models/m.found", "np") as file:
        return str(file.metadata().get("error", f"accepted: {file.get_tensor('output.0') if file.keys() else ''}"))


def damaged_files_get_a_quick_and_clear_error(driver: Path) -> None:
    Path("models/data").mkdir(parents=True)
    for path in ("outside.bin", "models/data/w.bin"):
        Path(path).write_bytes(floats([7, 1, 2]).tobytes())
    Path("models/link.bin").symlink_to("../outside.bin")

    def adding(text: str = "y = Add (x, w)", dims: list[int] | None = None, **external: str) -> bytes:
        model = model_of(text, {"x": normal(2)}, {"w": floats([1, 2]), "huge": integers(2**40, 2**10)})
        w = model.graph.initializer[0]
        w.dims[:] = dims or [2]
        if external:
            w.ClearField("raw_data")
            w.data_location = onnx.TensorProto.EXTERNAL
            w.external_data.extend(onnx.StringStringEntryProto(key=key, value=value) for key, value in external.items())
        return model.SerializeToString()

    for model, pattern in [
        (adding(location="data/w.bin", offset="4"), r"accepted: \[2. 3.\]"),
        (adding("y = Add (a, w) a = Abs (x)"), r"accepted: \[2. 3.\]"),
        (adding(location="../outside.bin"), "folder"),
        (adding(location=str(Path("outside.bin").resolve())), "folder"),
        (adding(location="link.bin"), "folder"),
        (adding(location="absent.bin"), "absent.bin"),
        (adding(location="data/w.bin", offset="8"), "too few"),
        (adding(location="data/w.bin", offset="-1"), "no number"),
        (adding(dims=[2**20, 2**20], location="data/w.bin"), "too few"),
        (adding(dims=[2**20, 2**20]), '"w".*needs 4398046511104 bytes, but it has 8'),
        (adding(dims=[2**40, 2**40]), '"w".*overflow'),
        (adding(dims=[-2]), '"w".*negative'),
        (adding("a = Add (x, y) y = Relu (a)"), "cycle"),
        (adding("y = Add (x, nothing)"), '"nothing", which nothing makes'),
        (adding("y = Abs (x) y = Neg (x)"), '"y" twice'),
        (adding("y = ConstantOfShape (huge)"), "memory|bytes"),
        (adding()[:-9], "damaged"),
        (b"", "no ONNX model"),
        (
            Path(__file__).resolve().parents[2].joinpath("data/version-1.safetensors").read_bytes(),
            "safetensors file.*nn::load",
        ),
    ]:
        error = refusal(driver, model)
        assert re.search(pattern, error), f"/{pattern}/ is not in: {error}"


if __name__ == "__main__":
    run_tests(
        operators_match_onnx_runtime_and_finite_differences,
        patterns_become_layers_and_near_misses_do_not,
        weights_are_trained_and_masks_and_constants_are_not,
        one_error_lists_all_that_is_not_supported,
        damaged_files_get_a_quick_and_clear_error,
    )
