#!/usr/bin/env python3
"""Checks that each part of the project includes only what it may use, and each folder only those before it."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

TENSOR = ["tensor/include/", "<wick/export.h"]
NN = [*TENSOR, "nn/include/"]
LIBRARY = [*NN, "nn/mpi/include/", "nn/onnx/include/"]
CUDA = ["<cuda", "<cublas", "<cudnn", "<thrust/", "<cub/"]
PROGRAM = [*LIBRARY, "examples/support/"]

# What the files under a folder may include, as beginnings of paths and of other libraries' <names>. The longest folder
# that fits applies. The standard library is open to all, and the system's headers to all but the installed ones.
MAY_USE = {
    "tensor/include/": TENSOR,
    "tensor/include/wick/detail/": [*TENSOR, "<nlohmann/"],
    "tensor/": [*TENSOR, "tensor/", "<cblas.h", "<hwy/", "<armadillo", "<minizip/", "<zlib.h", "<nlohmann/"],
    "cuda/": [*TENSOR, "cuda/", "tensor/src/core/", "tensor/src/portable/", *CUDA],
    "nn/include/": NN,
    "nn/": [*NN, "nn/src/", "<utf8proc.h"],
    "nn/mpi/include/": [*NN, "nn/mpi/include/"],
    "nn/mpi/": [*NN, "nn/src/", "nn/mpi/", "<mpi"],
    "nn/onnx/include/": [*NN, "nn/onnx/include/"],
    "nn/onnx/": [*NN, "nn/src/", "nn/onnx/", "<onnx/", "<google/protobuf/"],
    "examples/": [*PROGRAM, "examples/", "<"],
    "bench/": [*PROGRAM, "bench/", "<"],
    "tools/": [*PROGRAM, "tools/", "<"],
    "tests/": [*LIBRARY, "tests/", "<"],
    "tests/cuda/": [*LIBRARY, "tests/", "bench/", "cuda/", "tensor/", "<"],  # the fake GPU lies below the back end
    "tests/tensor/": [*LIBRARY, "tests/", "tensor/src/", "cuda/src/kernels/tuning.h", "<"],  # the sweeps' constants
    "tests/platform/": [*LIBRARY, "tests/", "tensor/src/core/", "<"],
    "tests/support/": [*LIBRARY, "tests/", "tensor/src/", "<"],
}

# The folders of each part, lowest first. The CUDA back end stands where the CPU's does.
LEVELS = {
    "tensor/": ["core", "portable", "cpu", "ops", "kernels", "files"],
    "cuda/": ["runtime", "libraries", "kernels"],
    "nn/": ["module", "tape", "containers", "layers", "criteria", "optim", "data", "import", "model", "deploy", "inspect"],
}

# The level of a public header, by its path below include/wick/. The first pattern that fits applies.
PUBLIC_LEVELS = {
    "tensor/": {
        r"kernels/window.h": "core",
        r"kernels.*|detail/(gradients|normalization|together|value_checks|whole_recurrence).h": "kernels",
        r"tensor.h|tensor/files.h|detail/(file|json|loading|text|torch7).h": "files",
        r"armadillo.h|detail/generator_scope.h|tensor/(arithmetic|indexing|math|matmul|random|reductions).h": "ops",
        r".*": "core",
    },
    "nn/": {
        r"nn/(module|fields|option|value|saved_pass|traits|criterion|recipe|model|checkpoint|precision).h": "module",
        r"nn/(capture|initialization|finetuning).h": "module",
        r"tape/(?!jacobian).*": "tape",
        r"nn/(container|containers|sequential|branches|decorators|graph).h": "containers",
        r"nn/(.*criteri.*|losses|ctc).h": "criteria",
        r"optim/.*": "optim",
        r"data/.*": "data",
        r"nn/(pytorch|imported_graph|later_classes).h": "import",
        r"nn/predictor.h": "deploy",
        r"nn.h|training.h|tape.h|tape/jacobian.h|nn/(all|jacobian|nan_watch|profile|summary).h": "inspect",
        r".*": "layers",
    },
}

DETAIL = "tensor/include/wick/detail/"  # shared by the library's parts, and not installed
MAY_USE_DETAIL = ("tensor/src/", DETAIL, "cuda/", "nn/src/", "nn/mpi/src/", "nn/onnx/src/", "tests/", "tools/wick/",
                  "bench/parallelism.cpp")
SEARCHED = [*LIBRARY, "tensor/src", "nn/src", "nn/mpi/src", "nn/onnx/src", "cuda/src", "examples", "tests"]
STANDARD = re.compile(r"(?!armadillo)[a-z_]+")
SYSTEM = re.compile(
    r"(sys|linux|sanitizer)/.*|(cxxabi|dlfcn|fcntl|fnmatch|iconv|malloc|pthread|sched|semaphore|strings|unistd)\.h"
)
INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')


def resolve(name: str, source: str) -> str:
    """The path of a header of the project, or else its <name>. The folders nearest to `source` come first."""
    nearest = sorted(SEARCHED, key=lambda folder: -len(os.path.commonpath([folder, source])))
    for folder in [os.path.dirname(source), *nearest]:
        path = os.path.normpath(os.path.join(folder, name))
        if os.path.isfile(path) and path != source:
            return path
    return f"<{name}>"


def may_include(source: str, header: str) -> bool:
    if header.startswith("<"):
        installed = "/include/" in source and not source.startswith(DETAIL)
        if STANDARD.fullmatch(header[1:-1]) or (SYSTEM.fullmatch(header[1:-1]) and not installed):
            return True
    if header.startswith(DETAIL) and not source.startswith(MAY_USE_DETAIL):
        return False
    part = max((folder for folder in MAY_USE if source.startswith(folder)), key=len, default="")
    return header.startswith(tuple(MAY_USE.get(part, [])))


def level(path: str) -> tuple[str, str] | None:
    """The part and the folder that a file of the core library belongs to."""
    for part in LEVELS:
        if path.startswith(part + "src/"):
            return part, path.split("/")[2]
        if path.startswith(public := part + "include/wick/"):
            name = path.removeprefix(public)
            return part, next(folder for pattern, folder in PUBLIC_LEVELS[part].items() if re.fullmatch(pattern, name))
    return None


def runs_downward(source: str, header: str) -> bool:
    own, other = level(source), level(header)
    if own is None or other is None:
        return True
    if own[0] == "cuda/" and other[0] == "tensor/":
        own = "tensor/", "portable"
    return own[0] != other[0] or LEVELS[own[0]].index(other[1]) <= LEVELS[own[0]].index(own[1])


def faults(source: str) -> Iterator[str]:
    if (own := level(source)) and own[1] not in LEVELS[own[0]]:
        yield f"{source}: must be in one of the folders {', '.join(LEVELS[own[0]])}"
        return
    for number, line in enumerate(Path(source).read_text(encoding="utf-8").splitlines(), 1):
        if not (match := INCLUDE.match(line)):
            continue
        header = resolve(match[1], source)
        if not may_include(source, header):
            yield f"{source}:{number}: may not include {header}"
        elif not runs_downward(source, header):
            yield f"{source}:{number}: includes {header}, which is on a higher level"


def main() -> None:
    os.chdir(Path(__file__).resolve().parent.parent)
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "*.h", "*.cpp", "*.cu"]
    sources = list(filter(os.path.exists, subprocess.check_output(listing, text=True).splitlines()))
    if found := [fault for source in sources for fault in faults(source)]:
        sys.exit("\n".join([*found, "MAY_USE and LEVELS in tools/check_includes.py say what may be included."]))
    print(f"The includes of {len(sources)} files run the right way.")


if __name__ == "__main__":
    main()
