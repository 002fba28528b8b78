"""Usage: classifiers.py FINETUNE

Gives the example image classifiers in ONNX files."""

import re
from pathlib import Path

import numpy as np
import onnx
from driver import run_in_runtime
from graphs import floats, integers, model_of, normal
from programs import fails, run_tests, succeeds
from resnet import save_pictures, save_png

TRUNK = "c = Conv (x, w) r = Relu (c) p = GlobalAveragePool (r) f = Flatten (p)"
FILTERS = {"w": normal(8, 3, 3, 3)}
# Each has a fixed batch size, and ends in a softmax.
CLASSIFIERS = {
    "linear": (
        f"{TRUNK} s = Gemm <transB = 1> (f, h, b) y = Softmax (s)",
        (2, 3, 12, 10),
        {"h": normal(6, 8), "b": normal(6)},
    ),
    "last": (
        f"t = Transpose <perm = [0, 3, 1, 2]> (x) {TRUNK.replace('(x', '(t')} s = MatMul (f, h) y = Softmax (s)",
        (1, 9, 9, 3),
        {"h": normal(8, 6)},
    ),
    "convolution": (
        f"{TRUNK} k = Conv (p, h) s = Reshape (k, rows) y = Softmax (s)",
        (1, 3, 9, 9),
        {"h": normal(6, 8, 1, 1), "rows": integers(1, 6)},
    ),
}


def any_classifier_classifies_and_takes_a_new_head(finetune: Path) -> None:
    save_pictures("pictures", 5)
    colour = np.array([200, 90, 30])
    save_png("plain.png", np.broadcast_to(colour, (20, 30, 3)))
    for name, (text, sizes, head) in CLASSIFIERS.items():
        model = model_of(text, {"x": normal(*sizes)}, FILTERS | head)
        onnx.save(model, f"{name}.onnx")
        pixel = floats((colour / 255 - 0.5) / [1, 2, 4])
        shares = run_in_runtime(
            model.SerializeToString(), [np.broadcast_to(pixel if name == "last" else pixel[:, None, None], sizes)]
        )[0][0]
        found = re.findall(
            r"([\d.]+)%  class (\d+)",
            succeeds(finetune, f"{name}.onnx", "plain.png", "--mean", "0.5", "--std", "1,2,4"),
        )
        assert len(found) == 5 and all(
            abs(float(percent) / 100 - shares[int(label)]) < 1e-3 for percent, label in found
        ), found

        log = succeeds(
            finetune, f"{name}.onnx", "--data", "pictures", "--epochs", "60", "--batch-size", "2", "--out", name
        )
        assert "validation accuracy 100.00%" in log.split("epoch 60/60")[1], log
        printed = succeeds(
            finetune,
            f"{name}/finetune.safetensors",
            "--labels",
            f"{name}/finetune-labels.txt",
            "pictures/red/4.PNG",
            "pictures/blue/4.PNG",
        )
        assert re.findall(r"PNG\n.*%  (\w+)", printed) == ["red", "blue"], printed
        features = 6 if name == "convolution" else 8
        assert f'"inputSize":{features},"outputSize":2'.encode() in Path(
            name, "finetune.safetensors"
        ).read_bytes().replace(b"\\", b"")

    fails("--std needs one number", finetune, "linear.onnx", "plain.png", "--std", "1,2")
    onnx.save(model_of("y = Relu (x)", {"x": normal(2, 5)}, {}), "rows.onnx")
    fails("no batch of grey or colour images", finetune, "rows.onnx", "plain.png")


if __name__ == "__main__":
    run_tests(any_classifier_classifies_and_takes_a_new_head)
