"""Hands models to driver.cpp, and reads what it found."""

import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import onnxruntime
from safetensors import safe_open
from safetensors.numpy import save_file

onnxruntime.set_default_logger_severity(4)


@dataclass
class Case:
    name: str
    model: bytes
    inputs: Sequence[np.ndarray]
    expected: Sequence[np.ndarray]
    asks: Sequence[str] = ()  # "gradients", "lora" and "export"
    notes: dict[str, str] = field(default_factory=dict)
    found: dict[str, np.ndarray] = field(default_factory=dict)
    exported: bytes = b""

    @property
    def error(self) -> str:
        return self.notes.get("error", "")

    def faults(self, tolerance: float = 1e-4) -> Iterator[str]:
        """In its results, in those after a save, in its gradients, and in what ONNX Runtime makes of its export."""
        if self.error:
            yield f"{self.notes['stage']}: {self.error}"
            return
        results = {
            kind: [self.found[f"{kind}.{i}"] for i in range(len(self.found) // 2)] for kind in ("output", "loaded")
        }
        if self.exported:
            results["exported"] = run_in_runtime(self.exported, self.inputs)
        for kind, outputs in results.items():
            if len(outputs) != len(self.expected):
                yield f"it has {len(outputs)} outputs"
            for i, (found, wanted) in enumerate(zip(outputs, self.expected)):
                if fault := mismatch(found, as_stored(wanted), tolerance):
                    yield f"{kind} {i} {fault}"
        if "jacobian" in self.notes:
            yield self.notes["jacobian"]


def as_stored(x: np.ndarray) -> np.ndarray:
    return np.array(x, np.uint8 if x.dtype == bool else x.dtype, order="C")


def mismatch(found: np.ndarray, wanted: np.ndarray, tolerance: float) -> str:
    if (found.shape, found.dtype) != (wanted.shape, wanted.dtype):
        return f"is {found.dtype} {found.shape}, not {wanted.dtype} {wanted.shape}"
    if wanted.dtype.kind != "f":
        return "" if np.array_equal(found, wanted) else "has other integers"
    bound = tolerance * np.maximum(1, np.abs(np.nan_to_num(wanted, posinf=0, neginf=0)))
    with np.errstate(invalid="ignore"):
        close = (np.abs(found - wanted) <= bound) | (found == wanted) | (np.isnan(found) & np.isnan(wanted))
        return "" if close.all() else f"is off by {np.abs(found - wanted)[~close].max():.2g}"


def run_in_runtime(model: bytes, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model, options)
    feed = {
        port.name: x if port.type == "tensor(bool)" else as_stored(x) for port, x in zip(session.get_inputs(), inputs)
    }
    return list(session.run(None, feed))


def run_all(driver: Path, cases: Sequence[Case]) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for i, case in enumerate(cases):
            (folder / f"{i}.onnx").write_bytes(case.model)
            inputs = {f"input.{k}": as_stored(x) for k, x in enumerate(case.inputs)}
            save_file(inputs, folder / f"{i}.given", dict.fromkeys([*case.asks, "given"], ""))
        run = subprocess.run([driver, folder], capture_output=True, text=True, check=False)
        assert run.returncode == 0, f"it ended in {cases[int(run.stdout.split()[-1][:-5])].name}: {run.stderr}"
        for i, case in enumerate(cases):
            with safe_open(folder / f"{i}.found", "np") as file:
                case.notes = file.metadata()
                case.found = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
            if (again := folder / f"{i}.again").exists():
                case.exported = again.read_bytes()


def require_all_right(driver: Path, cases: Sequence[Case]) -> None:
    run_all(driver, cases)
    faults = [f"{case.name}: {fault}" for case in cases for fault in case.faults()]
    assert not faults, "\n".join(faults)
