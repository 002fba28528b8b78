#!/usr/bin/env python3
"""Checks that each part of the project includes only what it may use."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

TENSOR = ["tensor/include/", "<wick/export.h"]
NN = [*TENSOR, "nn/include/"]
LIBRARY = [*NN, "nn/mpi/include/", "nn/onnx/include/"]
CUDA = ["<cuda", "<cublas", "<thrust/", "<cub/"]
PROGRAM = [*LIBRARY, "examples/support/"]

# What the files under a folder may include, as beginnings of paths and of other libraries' <names>. The longest folder
# that fits applies. The standard library is open to all, and the system's headers to all but the installed ones.
MAY_USE = {
    "tensor/include/": TENSOR,
    "tensor/include/wick/detail/": [*TENSOR, "<nlohmann/"],
    "tensor/": [*TENSOR, "tensor/", "<cblas.h", "<hwy/", "<armadillo", "<zlib.h", "<nlohmann/"],
    "cuda/": ["cuda/", "tensor/", *CUDA],
    "nn/include/": NN,
    "nn/": [*NN, "nn/src/"],
    "nn/mpi/include/": [*NN, "nn/mpi/include/"],
    "nn/mpi/": [*NN, "nn/src/", "nn/mpi/", "<mpi"],
    "nn/onnx/include/": [*NN, "nn/onnx/include/"],
    "nn/onnx/": [*NN, "nn/src/", "nn/onnx/", "tensor/src/files/file.h", "<onnx/", "<google/protobuf/"],
    "examples/": [*PROGRAM, "examples/", "<"],
    "bench/": [*PROGRAM, "bench/", "<"],
    "tools/": [*PROGRAM, "tools/", "<"],
    "tests/": [*LIBRARY, "tests/", "<"],
    "tests/cuda/": [*LIBRARY, "tests/", "cuda/", "tensor/", "<"],  # stands in for the GPU, below the back end
}

DETAIL = "tensor/include/wick/detail/"  # shared by the library's parts, and not installed
MAY_USE_DETAIL = ("tensor/src/", DETAIL, "cuda/", "nn/src/", "nn/mpi/src/", "nn/onnx/src/", "tests/", "tools/wick/")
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


def faults(source: str) -> Iterator[str]:
    for number, line in enumerate(Path(source).read_text(encoding="utf-8").splitlines(), 1):
        if (match := INCLUDE.match(line)) and not may_include(source, header := resolve(match[1], source)):
            yield f"{source}:{number}: may not include {header}"


def main() -> None:
    os.chdir(Path(__file__).resolve().parent.parent)
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "*.h", "*.cpp", "*.cu"]
    sources = list(filter(os.path.exists, subprocess.check_output(listing, text=True).splitlines()))
    if found := [fault for source in sources for fault in faults(source)]:
        sys.exit("\n".join([*found, "MAY_USE in tools/check_includes.py says what each part may include."]))
    print(f"The includes of {len(sources)} files run the right way.")


if __name__ == "__main__":
    main()
