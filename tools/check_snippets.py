#!/usr/bin/env python3
"""Usage: check_snippets.py [PAGE...]

Compiles every C++ block of README.md and docs/, or of the pages named. A block with `main` is compiled as it stands.
Any other is the body of a function, which may use the names in PRELUDE and the types that its page has defined so far.
It needs <wick/export.h>, which `cmake --preset lint` generates.
"""

import os
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INCLUDE_FOLDERS = ["tensor/include", "nn/include", "nn/mpi/include", "nn/onnx/include", "build-lint/include"]
PRELUDE = """
#include <doctest/doctest.h>
#include <wick/nn.h>
#include <iostream>
using namespace wick;
extern nn::Sequential net;
extern Tensor x, y, images, labels;
extern nn::CrossEntropyCriterion criterion;
extern data::Loader loader;
"""

BLOCK = re.compile(r"^ *```(?:cpp|c\+\+) *\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
MAIN = re.compile(r"^int main\(", re.MULTILINE)
INCLUDE = re.compile(r"^#include.*", re.MULTILINE)
TYPE = re.compile(r"^(template <.*>\s+)?(struct|class) \w[^;{]*\{(.*\};|[\s\S]*?^\};)", re.MULTILINE)


def blocks(page: Path) -> Iterator[str]:
    """Each block, after a #line that makes the compiler's errors point into the page."""
    text = page.read_text(encoding="utf-8")
    for block in BLOCK.finditer(text):
        line = text.count("\n", 0, block.start(1)) + 1
        yield f'#line {line} "{os.path.relpath(page)}"\n{textwrap.dedent(block[1])}'


def split(pattern: re.Pattern[str], block: str) -> tuple[str, str]:
    """What matches and what does not, each with the block's own line numbers."""
    matching, end = block[: block.index("\n")], 0
    for match in pattern.finditer(block):
        matching += "\n" * block.count("\n", end, match.start()) + match[0]
        end = match.end()
    return matching + "\n", pattern.sub(lambda match: "\n" * match[0].count("\n"), block)


def compiles(source: str) -> bool:
    includes = [f"-I{ROOT / folder}" for folder in INCLUDE_FOLDERS]
    command = [os.environ.get("CXX", "c++"), "-std=c++20", "-fsyntax-only", *includes, "-x", "c++", "-"]
    return subprocess.run(command, input=source, encoding="utf-8", check=False).returncode == 0


def main() -> None:
    pages = [Path(name) for name in sys.argv[1:]] or [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
    programs, head, body, count = [], PRELUDE, "", 0
    for page in pages:
        closing = ""
        for block in blocks(page):
            count += 1
            if MAIN.search(block):
                programs.append(block)
                continue
            includes, rest = split(INCLUDE, block)
            types, statements = split(TYPE, rest)
            head += includes
            body += f"namespace block{count} {{\n{types}void run() {{\n{statements}}}\n"
            closing += "}\n"
        body += closing
    results = [compiles(source) for source in [head + body, *programs]]
    if not all(results):
        sys.exit("A C++ block in the manual does not compile.")
    print(f"The manual's {count} C++ blocks compile.")


if __name__ == "__main__":
    main()
